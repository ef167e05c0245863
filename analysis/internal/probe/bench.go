package probe

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/worker"
)

// Bench is what labs share: the workers, and recent renders and manifests. It is safe for concurrent use.
type Bench struct {
	workers *worker.Pool
	seed    maphash.Seed
	running singleflight.Group
	renders recent[render.Result]
	anchors recent[anchor]
	outputs recent[func() *output]
}

// NewBench returns a bench that renders with the given workers.
func NewBench(workers *worker.Pool) *Bench {
	b := &Bench{workers: workers, seed: maphash.MakeSeed()}
	// A generation of outputs holds the largest public charts whole.
	b.renders.generation, b.anchors.generation, b.outputs.generation = 1<<20, 3<<20, 5<<20
	return b
}

func (b *Bench) keyOf(c *charts.Chart, job render.Job, user values.Map) uint64 {
	var h maphash.Hash
	h.SetSeed(b.seed)
	_, _ = h.Write(job.Defaults)
	fmt.Fprint(&h, c.ID, job.Target, job.Subset, job.Only, job.Skip)
	maphash.WriteComparable(&h, b.hashValue(user))
	return h.Sum64()
}

func sizeOf(files map[string]string) (size int) {
	for _, text := range files {
		size += len(text)
	}
	return size
}

func (b *Bench) render(ctx context.Context, c *charts.Chart, job render.Job, user values.Map) (render.Result, error) {
	key := b.keyOf(c, job, user)
	for {
		if result, ok := b.renders.get(key); ok {
			return result, nil
		}
		select {
		case <-ctx.Done():
			return render.Result{}, ctx.Err()
		case done := <-b.running.DoChan(strconv.FormatUint(key, 36), func() (any, error) { return b.renderAnew(ctx, key, c, job, user) }):
			// A shared render ends with the context of whoever asked first.
			if !done.Shared || !errors.Is(done.Err, context.Canceled) && !errors.Is(done.Err, context.DeadlineExceeded) {
				return done.Val.(render.Result), done.Err
			}
		}
	}
}

func (b *Bench) renderAnew(ctx context.Context, key uint64, c *charts.Chart, job render.Job, user values.Map) (render.Result, error) {
	result, err := b.workers.Render(ctx, c, job, user)
	if err == nil {
		b.renders.put(key, result, sizeOf(result.Files))
	}
	return result, err
}

// hashValue tells float64 from int64, as templates do. A map's entries are summed, which spares sorting them.
func (b *Bench) hashValue(v any) uint64 {
	var sum uint64
	switch v := v.(type) {
	case values.Map:
		for key, item := range v {
			sum += maphash.Comparable(b.seed, [2]uint64{maphash.String(b.seed, key), b.hashValue(item)})
		}
		return sum + 1
	case []any:
		for _, item := range v {
			sum = maphash.Comparable(b.seed, [2]uint64{sum, b.hashValue(item)})
		}
		return sum + 2
	}
	return maphash.Comparable(b.seed, struct {
		kind  reflect.Type
		value any
	}{reflect.TypeOf(v), v})
}

// weightOf estimates the memory of parsed output. A CRD stays text.
func weightOf(text string) int {
	const perLine = 250
	if strings.Contains(text, "\nkind: CustomResourceDefinition") {
		return len(text)
	}
	return len(text) + perLine*strings.Count(text, "\n")
}

// parse returns the manifests in a file's output. Most files come out the same from one render to the next.
func (b *Bench) parse(c *charts.Chart, name, text string) *output {
	path, _, _ := c.File(name)
	key := maphash.Comparable(b.seed, [2]string{path, text})
	return b.outputs.getOrPut(key, sync.OnceValue(func() *output { return parseOutput(path, text) }), weightOf(text))()
}
