package trace

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// fullRender is the latest output of all of a release's templates. An edit changes
// few values, so the next render needs only the templates that read them.
type fullRender struct {
	values  values.Map
	files   map[string]string
	splices int // since every template was last run
}

// maxSplices bounds how long a read that the index lacks could leave a file stale.
const maxSplices = 100

// renderAll returns the output of every template.
func (t *Tracer) renderAll(ctx context.Context, in *instance.Instance, job render.Job, user values.Map) (render.Result, error) {
	key := t.keyOf(in.Chart, job, nil)
	last, ok := t.lastFull.Get(key)
	if !ok || last.splices >= maxSplices {
		result, err := t.render(ctx, in.Chart, job, user)
		if err == nil && result.Failure == nil {
			t.lastFull.Put(key, fullRender{values: user, files: result.Files}, sizeOf(result.Files))
		}
		return result, err
	}
	changes := changesBetween(in, nil, last.values, user)
	if len(changes) == 0 {
		return render.Result{Files: last.files}, nil
	}
	files := make(map[string]string, len(last.files))
	maps.Copy(files, last.files)
	job.Only, job.Subset = filesFor(in, changes), true
	if len(job.Only) > 0 {
		result, err := t.render(ctx, in.Chart, job, user)
		if err != nil || result.Failure != nil {
			return result, err
		}
		for _, name := range job.Only {
			delete(files, name)
		}
		maps.Copy(files, result.Files)
	}
	t.lastFull.Put(key, fullRender{user, files, last.splices + 1}, sizeOf(files))
	return render.Result{Files: files}, nil
}

// changesBetween lists the paths below at where the templates would see a difference.
func changesBetween(in *instance.Instance, at values.Path, was, now values.Map) (changes []values.Change) {
	compare := func(key string) {
		a, inWas := was[key]
		b, inNow := now[key]
		wasMap, wasAMap := a.(values.Map)
		nowMap, isAMap := b.(values.Map)
		entriesMerge := wasAMap && isAMap
		if mapCameOrWent := wasAMap != isAMap && inWas != inNow; mapCameOrWent {
			// Over a default map, a new map is just its entries.
			def, _ := values.Get(in.Defaults.All, at.Child(key))
			entriesMerge = values.TypeOf(def) == values.Object
		}
		if entriesMerge {
			changes = append(changes, changesBetween(in, at.Child(key), wasMap, nowMap)...)
		} else if inWas != inNow || !reflect.DeepEqual(a, b) {
			changes = append(changes, values.SetTo(at.Child(key), b))
		}
	}
	for key := range was {
		compare(key)
	}
	for key := range now {
		if _, done := was[key]; !done {
			compare(key)
		}
	}
	return changes
}

// filesFor lists the templates whose output the changes may alter, with those
// that they depend on. It never returns nil, which stands for all.
func filesFor(in *instance.Instance, changes []values.Change, also ...string) []string {
	index, files := in.Index(), slices.Clone(also)
	for _, c := range changes {
		files = append(files, index.Files(c.Path)...)
		if c.Op == values.Move {
			files = append(files, index.Files(c.To)...)
		}
	}
	if len(files) == 0 {
		return []string{}
	}
	slices.Sort(files)
	return index.WithWriters(slices.Compact(files)...)
}
