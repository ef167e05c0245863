package tmplindex

import (
	"errors"
	"maps"
	"reflect"
	"slices"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
)

// CompareWithStored holds what the disk cache has of a chart against a new run, field by field.
func CompareWithStored(c *chart.Chart, disk *diskcache.Cache) error {
	p, base, _ := loadOrRun(c, Storage{})
	storedProgram, stored, parsed := loadOrRun(c, Storage{Disk: disk, MayHoldValues: func(string) bool { return true }})
	if len(parsed) > 0 {
		return errors.New("it was not stored")
	}
	if !reflect.DeepEqual(numberScopes(base), numberScopes(stored)) || !reflect.DeepEqual(p, storedProgram) {
		return errors.New("it differs")
	}
	return nil
}

// numberScopes replaces the IDs, which depend on addresses, in a way that keeps equal ones equal.
func numberScopes(t *table) *table {
	numbers, done := map[uint64]uint64{}, map[*scope]bool{}
	number := func(s *scope) {
		if numbers[s.id] == 0 && !done[s] {
			numbers[s.id] = uint64(len(numbers) + 1)
		}
		if !done[s] {
			s.id, done[s] = numbers[s.id], true
		}
	}
	for _, call := range t.tpls {
		number(call.scope)
	}
	var visit func(*node)
	visit = func(n *node) {
		for _, r := range n.records {
			for _, s := range r.scopes {
				number(s)
			}
		}
		for _, step := range slices.Sorted(maps.Keys(n.children)) {
			visit(n.children[step])
		}
	}
	visit(&t.trie)
	return t
}
