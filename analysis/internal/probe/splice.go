package probe

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// anchor is the latest whole render of a release. An edit changes few values,
// so the next one needs only the files that read them.
type anchor struct {
	values  values.Map
	files   map[string]string
	splices int // since every file was last rendered
}

// maxSplices bounds how long a gap in the index could leave a file stale.
const maxSplices = 100

// renderWhole returns the output of every file. It is safe to call beside the lab's other work.
func (s Setup) renderWhole(ctx context.Context, b *Bench, job render.Job, user values.Map) (render.Result, error) {
	key := b.keyOf(s.Chart, job, nil)
	last, ok := b.anchors.get(key)
	if ok && s.Index == nil {
		return render.Result{}, nil // a prefetch that is too early to splice
	}
	next := anchor{values: user}
	if ok && last.splices < maxSplices {
		var changes []values.Change
		s.changesBetween(nil, last.values, user, &changes)
		if len(changes) == 0 {
			return render.Result{Files: last.files}, nil
		}
		job.Only, job.Subset = s.filesFor(changes), true
	}
	var result render.Result
	if !job.Subset || len(job.Only) > 0 {
		var err error
		if result, err = b.render(ctx, s.Chart, job, user); err != nil || result.Failure != nil {
			return result, err
		}
	}
	if next.files = result.Files; job.Subset {
		next.files, next.splices = map[string]string{}, last.splices+1
		maps.Copy(next.files, last.files)
		for _, name := range job.Only {
			delete(next.files, name)
		}
		maps.Copy(next.files, result.Files)
	}
	b.anchors.put(key, next, sizeOf(next.files))
	return render.Result{Files: next.files}, nil
}

// changesBetween collects the paths at which the templates would see a difference.
func (s Setup) changesBetween(at values.Path, was, now values.Map, changes *[]values.Change) {
	compare := func(key string) {
		a, inWas := was[key]
		b, inNow := now[key]
		x, wasMap := a.(values.Map)
		y, isMap := b.(values.Map)
		if wasMap != isMap && inWas != inNow {
			// Over a default map, a new map is just its entries.
			def, _ := values.Get(s.Defaults.All, at.Child(key))
			wasMap = values.TypeOf(def) == values.Object
			isMap = wasMap
		}
		if wasMap && isMap {
			s.changesBetween(at.Child(key), x, y, changes)
		} else if inWas != inNow || !reflect.DeepEqual(a, b) {
			*changes = append(*changes, values.SetTo(at.Child(key), b))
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
}

// filesFor lists the files whose output the changes may alter, with those that
// they depend on. It never returns nil, which stands for all.
func (s Setup) filesFor(changes []values.Change, also ...string) []string {
	files := map[string]bool{}
	for _, c := range changes {
		for _, file := range s.Index.Files(c.Path) {
			files[file] = true
		}
		if c.Op == values.Move {
			for _, file := range s.Index.Files(c.To) {
				files[file] = true
			}
		}
	}
	if len(files)+len(also) == 0 {
		return []string{}
	}
	for _, file := range slices.Concat(also, s.Index.Mutators()) {
		files[file] = true
	}
	return slices.Sorted(maps.Keys(files))
}
