package rename

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// checkRenders compares the release as it is, and then with the key set to a marker under each set of switches that
// guards a read. One release of a chart tries each set. It reports whether any of the renders succeeded.
func (c comparison) checkRenders(ctx context.Context, tried map[string]bool) (rendered bool, err error) {
	failure, err := c.compare(ctx, nil, nil, nil)
	if err != nil {
		return false, err
	}
	if isDeployed := c.release.ID.Declared.File != "" && !c.release.Guessed; failure != nil && isDeployed {
		return false, fmt.Errorf("%s does not render, so its manifests cannot be compared", c.title())
	}
	rendered = failure == nil
	var files []string
	for _, path := range c.paths {
		files = distinct(files, c.Index().Files(path))
	}
	if len(files) == 0 {
		return rendered, nil
	}
	for i, switches := range c.switchSets() {
		key := fmt.Sprint(c.Chart.Path, switches)
		if i > 0 && tried[key] {
			continue
		}
		if failure, err = c.compare(ctx, switches, c.examples(), files); err != nil {
			return false, err
		}
		tried[key], rendered = failure == nil, rendered || failure == nil
	}
	return rendered, nil
}

// examples returns a place in the values for each of the key's paths, if need be in a first item that is not there.
func (c comparison) examples() (paths []values.Path) {
	for _, path := range c.paths {
		example := slices.Clone(path)
		for i, step := range example {
			if step != tmplindex.Any {
				continue
			}
			example[i] = 0
			if table, ok := c.Effective(example[:i]).(values.Map); ok {
				example[i] = slices.Min(append(slices.Collect(maps.Keys(table)), trace.Marker))
			}
		}
		paths = append(paths, example)
	}
	return paths
}

// The limits on the search for the switches that guard a key.
const (
	maxSwitchSets = 24
	maxDepth      = 3
)

// switchSets lists, after the empty one, the sets of changes that bring a read of the key or of a key below it into play.
func (c comparison) switchSets() [][]values.Change {
	sets, seen := [][]values.Change{nil}, map[string]bool{"[]": true}
	level := []values.Path(c.paths)
	for range maxDepth {
		var next []values.Path
		for _, path := range level {
			for _, read := range c.Index().Reads(path) {
				if set := c.switchesFor(read); !seen[fmt.Sprint(set)] {
					seen[fmt.Sprint(set)], sets = true, append(sets, set)
				}
			}
			for _, key := range c.Index().Keys(path) {
				next = append(next, path.Child(key))
			}
		}
		level = next
	}
	return sets[:min(len(sets), maxSwitchSets)]
}

func (c comparison) switchesFor(read tmplindex.Read) (set []values.Change) {
	for _, guard := range read.Guards {
		now := c.Effective(guard.Path)
		want, isTest := guard.Want.(bool)
		isMet := (isTest && values.Truthy(now) == want) || values.Equal(now, guard.Want)
		switch _, isBoolean := now.(bool); {
		case isMet, slices.Contains(guard.Path, tmplindex.Any):
		case want && now != nil && !isBoolean:
			set = append(set, values.SetTo(guard.Path, trace.Variation(now)))
		default:
			set = append(set, values.SetTo(guard.Path, guard.Want))
		}
	}
	return set
}

// compare renders both sides with the switches set and markers at the given paths. It returns how both failed, if they did.
func (c comparison) compare(ctx context.Context, switches []values.Change, marked []values.Path, files []string) (*render.Failure, error) {
	var before, after []values.Change
	for _, path := range marked {
		renamed := c.paths.rename(path, c.name)
		before = append(before, values.SetTo(path, trace.Variation(c.Effective(path))))
		after = append(after, values.SetTo(renamed, trace.Variation(c.after.Effective(renamed))))
	}
	for _, change := range switches {
		before, after = append(before, change), append(after, values.SetTo(c.paths.rename(change.Path, c.name), change.Value))
	}
	was, err := c.Tracer().Output(ctx, c.Instance, values.Apply(c.Values, before...), files)
	if err != nil {
		return nil, err
	}
	now, err := c.Tracer().Output(ctx, c.after, values.Apply(c.after.Values, after...), files)
	if err != nil {
		return nil, err
	}
	file, differs := firstDifference(was, now)
	if !differs {
		return was.Failure, nil
	}
	given := ""
	if len(marked) > 0 {
		var paths []values.Path
		for _, change := range before {
			paths = append(paths, change.Path)
		}
		given = fmt.Sprintf(", once %s is set", phrase.Paths(paths))
	}
	return nil, fmt.Errorf("%s would render %s differently%s", c.title(), file, given)
}

func firstDifference(was, now render.Result) (file string, differs bool) {
	if was.Failure != nil || now.Failure != nil {
		sameLine := func(a, b render.Position) bool { return a.File == b.File && a.Line == b.Line }
		bothFail := was.Failure != nil && now.Failure != nil
		isSame := bothFail && was.Failure.Kind == now.Failure.Kind && slices.EqualFunc(was.Failure.Trail, now.Failure.Trail, sameLine)
		return "its templates", !isSame
	}
	for _, name := range distinct(slices.Collect(maps.Keys(was.Files)), slices.Collect(maps.Keys(now.Files))) {
		if was.Files[name] != now.Files[name] {
			return name[strings.LastIndex(name, "/")+1:], true
		}
	}
	return "", false
}
