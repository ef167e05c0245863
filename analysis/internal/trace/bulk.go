package trace

import (
	"context"
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// minBulk is the number of violations from which they are tried together.
const minBulk = 8

// resolveInBulk tries the obvious fixes for many violations in one render, so that
// time grows with the number of mistakes and not with its square.
func (d *diagnoser) resolveInBulk(ctx context.Context) error {
	open := slices.DeleteFunc(slices.Clone(d.Problems), func(p Problem) bool { return !p.IsViolation() || !d.isOpen(p) })
	if len(open) < minBulk {
		return nil
	}
	causes := d.obviousCauses(open)
	if len(causes) < minBulk {
		return nil
	}
	changes := firstChanges(causes)
	after, err := d.try(ctx, filesFor(d.instance, changes), changes...)
	if err != nil || after.Failure != nil {
		return err
	}
	place := func(p Problem) string { return p.File + p.Object.Name() + p.Violation.Path.String() }
	stillWrong := map[string]bool{}
	for _, p := range after.Problems {
		stillWrong[place(p)] = true // invalid YAML has no object, so its place is the whole file
	}
	proven := slices.DeleteFunc(causes, func(c Cause) bool { return stillWrong[place(c.Problem)] || stillWrong[c.File] })
	if len(proven) == 0 {
		return nil
	}
	d.causes = append(d.causes, proven...)
	return d.rebase(ctx, d.withFixes(firstChanges(proven)...))
}

func firstChanges(causes []Cause) (changes []values.Change) {
	for _, c := range causes {
		if len(c.Suggestions) > 0 {
			changes = append(changes, c.Suggestions[0].Changes...)
		}
	}
	return changes
}

// obviousCauses takes the violations in a block that the user's values hold, letter for letter, in just one place.
func (d *diagnoser) obviousCauses(open []Problem) (causes []Cause) {
	user := d.instance.Values
	byEntry := map[string][]values.Path{}
	for path, value := range values.All(user) {
		if !values.TypeOf(value).Collection() {
			entry := fmt.Sprint(path.Key(), value)
			byEntry[entry] = append(byEntry[entry], path)
		}
	}
	byEntryAndBlock := map[string]map[string][]values.Path{}
	taken := map[string]bool{}
	for _, p := range open {
		if values.TypeOf(p.Violation.Got).Collection() {
			continue
		}
		entry := fmt.Sprint(p.Violation.Path.Key(), p.Violation.Got)
		if byEntry[entry] == nil {
			continue
		}
		if byEntryAndBlock[entry] == nil {
			byEntryAndBlock[entry] = groupByBlock(user, byEntry[entry])
		}
		paths := byEntryAndBlock[entry][blockAround(p.Object.Value, p.Violation.Path)]
		if len(paths) != 1 || taken[paths[0].String()] || !d.bearsOn(p.File)(paths[0]) {
			continue
		}
		if suggestions := d.suggest.at(d.instance, p, paths[0]); len(suggestions) > 0 {
			taken[paths[0].String()] = true
			causes = append(causes, Cause{Problem: p, Path: paths[0], Direct: true, Suggestions: suggestions})
		}
	}
	return causes
}

func groupByBlock(root values.Map, paths []values.Path) map[string][]values.Path {
	grouped := map[string][]values.Path{}
	for _, path := range paths {
		block := blockAround(root, path)
		grouped[block] = append(grouped[block], path)
	}
	return grouped
}

// blockAround describes the neighbours of a value. In a large map, such as annotations, the key alone is distinctive.
func blockAround(root values.Map, path values.Path) string {
	parent, _ := values.Get(root, path.Parent())
	if table, ok := parent.(values.Map); ok && len(table) >= minBulk {
		return ""
	}
	return fmt.Sprint(parent)
}
