// Package worker renders charts, and the templates of deploy tools, in child processes. A template can loop for
// ever, or exhaust the stack or memory, and Go can recover from none of these.
package worker

import (
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/gctune"
)

// Limits on one render. The largest public charts need a hundredth of the time and a tenth of the memory.
const (
	maxTime   = 10 * time.Second
	maxHeap   = 512 << 20
	maxStack  = 32 << 20
	maxOutput = 32 << 20
)

// exitLimit is the exit status of a worker that passed maxHeap. The Go runtime uses it for its fatal errors too.
const exitLimit = 2

// rendererSize is what a renderer is charged in the cache. Few take that much, but every worker
// has a cache of its own and a chart is quickly sent again, so each should keep only a few.
const rendererSize = 16 << 20

// headroom is the garbage that may gather between two collections. A render makes many times
// as much as a worker keeps, so the usual share of the live heap would have it collect all the time.
const headroom = 20 << 20

// maxGCPercent bounds that garbage while the live heap is small.
const maxGCPercent = 400

// Serve answers requests until in ends, even in the middle of a render, so that
// no worker outlives its parent. It sets limits on the whole process, and ends it past one.
func Serve(in io.Reader, out io.Writer) error {
	debug.SetMaxStack(maxStack)
	log.SetOutput(io.Discard) // Helm's warnings may hold secrets
	s := newStream(in, out)
	requests, done := make(chan request), make(chan error, 2)
	go func() { done <- answer(requests, s) }()
	go func() {
		defer close(requests)
		for {
			r, err := s.receiveRequest()
			if err != nil {
				done <- err
				return
			}
			requests <- r
		}
	}()
	if err := <-done; !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func answer(requests <-chan request, s *stream) error {
	renderers := cache.NewTable[uint64, *render.Renderer]()
	for r := range requests {
		stop := watchHeap()
		reply := handle(r, renderers)
		stop()
		if err := s.send(reply); err != nil {
			return err
		}
		debug.SetGCPercent(gctune.PercentFor(headroom, maxGCPercent))
	}
	return nil
}

func handle(r request, renderers *cache.Table[uint64, *render.Renderer]) response {
	if r.Template != nil {
		return response{Template: runTemplate(*r.Template)}
	}
	renderer, ok := renderers.Get(r.Chart)
	if !ok {
		if r.Prepared == nil {
			return response{NeedsChart: true}
		}
		var err error
		if renderer, err = render.New(r.Prepared); err != nil {
			return response{Result: failed(render.Broken, err.Error())}
		}
		renderers.Put(r.Chart, renderer, rendererSize)
	}
	user, _ := r.Values.unpack().(values.Map)
	result := renderer.Render(r.Job, user, r.IncludedByValues)
	size := 0
	for _, text := range result.Files {
		size += len(text)
	}
	if size > maxOutput {
		result = failed(render.Runaway, fmt.Sprintf("the templates wrote more than the limit of %d MiB", maxOutput>>20))
	}
	return response{Result: result}
}

func runTemplate(job gotemplate.Job) gotemplate.Result {
	result, size := gotemplate.Run(job), 0
	for _, p := range result.Pieces {
		size += max(len(p.Text), p.End-p.Start)
	}
	if size > source.MaxFileSize {
		return gotemplate.Result{Failure: gotemplate.PastLimit}
	}
	return result
}

func failed(kind render.FailureKind, message string) render.Result {
	return render.Result{Failure: &render.Failure{Kind: kind, Message: message}}
}

// watchHeap ends the process if its heap passes the limit before stop is called.
func watchHeap() (stop func()) {
	ticker, stopped := time.NewTicker(20*time.Millisecond), make(chan struct{})
	go func() {
		defer ticker.Stop()
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for {
			select {
			case <-stopped:
				return
			case <-ticker.C:
				if metrics.Read(heap); heap[0].Value.Uint64() > maxHeap {
					os.Exit(exitLimit)
				}
			}
		}
	}()
	return func() { close(stopped) }
}
