// Package trace learns about values by experiment: it changes one, renders the
// chart again, and looks at what became of the manifests.
//
// A [Tracer] renders instances. [Tracer.Diagnose] finds each [Problem] of an instance
// and blames a value for it, which gives a [Cause]. What is left once those are out of
// the way is the [Baseline], against which further changes are tried.
package trace

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"strconv"

	"golang.org/x/sync/singleflight"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/worker"
)

// Tracer renders charts in worker processes, and caches the results. It is safe for concurrent use.
type Tracer struct {
	workers  *worker.Pool
	seed     maphash.Seed
	running  singleflight.Group
	renders  *cache.Table[uint64, render.Result]
	lastFull *cache.Table[uint64, fullRender]
	outputs  *cache.Table[uint64, *manifest.Output]
}

// New returns a tracer that renders with the given workers.
func New(workers *worker.Pool) *Tracer {
	return &Tracer{
		workers:  workers,
		seed:     maphash.MakeSeed(),
		renders:  cache.NewTable[uint64, render.Result](),
		lastFull: cache.NewTable[uint64, fullRender](),
		outputs:  cache.NewTable[uint64, *manifest.Output](),
	}
}

// Warm starts a worker ahead of the first render, and gets ready to validate its objects.
func (t *Tracer) Warm() {
	t.workers.Warm()
	kube.Warm()
}

// Output renders the given templates of an instance, or all of them if that is nil, with other values. Nothing is validated.
func (t *Tracer) Output(ctx context.Context, in *instance.Instance, user values.Map, templates []string) (render.Result, error) {
	if templates != nil {
		templates = filesFor(in, nil, templates...)
	}
	return t.render(ctx, in.Chart, setup{tracer: t, instance: in}.job(templates), user)
}

// Fingerprint changes with all that a render of the instance depends on.
func (t *Tracer) Fingerprint(in *instance.Instance) uint64 {
	return t.keyOf(in.Chart, setup{tracer: t, instance: in}.job(nil), in.Values)
}

// render runs a job, unless its result is cached or another caller is running the same.
func (t *Tracer) render(ctx context.Context, c *charts.Chart, job render.Job, user values.Map) (render.Result, error) {
	key := t.keyOf(c, job, user)
	run := func() (any, error) {
		result, err := t.workers.Render(ctx, c, job, render.WithStandIns(user))
		if err == nil {
			t.renders.Put(key, result, sizeOf(result.Files))
		}
		return result, err
	}
	for {
		if result, ok := t.renders.Get(key); ok {
			return result, nil
		}
		select {
		case <-ctx.Done():
			return render.Result{}, ctx.Err()
		case done := <-t.running.DoChan(strconv.FormatUint(key, 36), run):
			// A shared render ends with the context of whoever asked first, so the others try again.
			if !done.Shared || !isCancellation(done.Err) {
				return done.Val.(render.Result), done.Err
			}
		}
	}
}

func isCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func sizeOf(files map[string]string) (size int) {
	for _, text := range files {
		size += len(text)
	}
	return size
}

func (t *Tracer) keyOf(c *charts.Chart, job render.Job, user values.Map) uint64 {
	var h maphash.Hash
	h.SetSeed(t.seed)
	_, _ = h.Write(job.Defaults)
	fmt.Fprint(&h, c.ID, job.Target, job.Subset, job.Only, job.Skip, job.OtherChance)
	maphash.WriteComparable(&h, t.hash(user))
	return h.Sum64()
}

// hash tells float64 from int64, as templates do. A map's entries are summed, which spares sorting them.
func (t *Tracer) hash(v any) uint64 {
	var sum uint64
	switch v := v.(type) {
	case values.Map:
		for key, item := range v {
			sum += maphash.Comparable(t.seed, [2]uint64{maphash.String(t.seed, key), t.hash(item)})
		}
		return sum + 1
	case []any:
		for _, item := range v {
			sum = maphash.Comparable(t.seed, [2]uint64{sum, t.hash(item)})
		}
		return sum + 2
	}
	return maphash.Comparable(t.seed, struct {
		kind  reflect.Type
		value any
	}{reflect.TypeOf(v), v})
}

// parse returns a template's parsed output. Most come out the same from one render to the next. similar may be nil.
func (t *Tracer) parse(c *charts.Chart, name, text string, similar *manifest.Output) *manifest.Output {
	path, _, _ := c.File(name)
	return t.outputs.GetOrCompute(maphash.Comparable(t.seed, [2]string{path, text}), func() (*manifest.Output, int) {
		return similar.Reparse(path, text), manifest.ParsedSize(text)
	})
}
