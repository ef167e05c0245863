package probe

import (
	"context"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// minBulk is the number of faults from which they are tried together.
const minBulk = 8

// settleInBulk tries the obvious remedies for many faults in one render, so that
// time grows with the number of mistakes and not with its square. It takes only
// faults in a block that the user's values hold, letter for letter, in one place.
func (d *diagnosing) settleInBulk(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(d.baseline.Problems), func(p Problem) bool { return !p.IsFault() || !d.open(p) })
	if len(open) < minBulk {
		return nil
	}
	causes, changes := d.obviousCauses(open)
	if len(causes) < minBulk {
		return nil
	}
	after, err := d.try(ctx, d.filesFor(slices.Concat(changes...)), slices.Concat(changes...)...)
	if err != nil || after.Failure != nil {
		return err
	}
	troubled := map[string]bool{}
	for _, p := range after.Problems {
		troubled[p.File+p.Object.Name()+p.Fault.Path.String()] = true
	}
	var proven []values.Change
	for i, c := range causes {
		if !troubled[c.File+c.Object.Name()+c.Fault.Path.String()] && !troubled[c.File] {
			d.Causes, proven = append(d.Causes, c), append(proven, changes[i]...)
		}
	}
	if len(proven) == 0 {
		return nil
	}
	return d.adjust(ctx, proven...)
}

func (d *diagnosing) obviousCauses(open []Problem) (causes []Cause, changes [][]values.Change) {
	places := map[string][]values.Path{}
	for path, value := range values.All(d.Values) {
		if !values.TypeOf(value).Collection() {
			places[fmt.Sprint(path.Key(), value)] = append(places[fmt.Sprint(path.Key(), value)], path)
		}
	}
	blocks := map[string]map[string][]values.Path{}
	taken := map[string]bool{}
	for _, p := range open {
		entry := fmt.Sprint(p.Fault.Path.Key(), p.Fault.Got)
		if blocks[entry] == nil {
			blocks[entry] = map[string][]values.Path{}
			for _, path := range places[entry] {
				block := blockAround(d.Values, path)
				blocks[entry][block] = append(blocks[entry][block], path)
			}
		}
		paths := blocks[entry][blockAround(p.Object.Value, p.Fault.Path)]
		if len(paths) != 1 || taken[paths[0].String()] || !d.bearsOn(paths[0], p.File) {
			continue
		}
		if proposals := d.propose(p, paths[0]); len(proposals) > 0 {
			taken[paths[0].String()] = true
			causes, changes = append(causes, Cause{Problem: p, Path: paths[0], Direct: true}), append(changes, proposals[0])
		}
	}
	return causes, changes
}

// blockAround describes the neighbours of a value. In a large map, such as annotations, the key alone is distinctive.
func blockAround(root values.Map, path values.Path) string {
	parent, _ := values.Get(root, path.Parent())
	if table, ok := parent.(values.Map); ok && len(table) >= minBulk {
		return ""
	}
	return fmt.Sprint(parent)
}
