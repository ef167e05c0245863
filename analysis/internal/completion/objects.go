package completion

import (
	"context"
	"slices"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// describer describes the Kubernetes fields at and below path. blank is an empty value of the kind that is being typed.
func (r Request) describer(ctx context.Context, path values.Path, blank any) trace.Describer {
	at, ok := r.objectAround(path)
	if !ok {
		return r.renderedDescriber(ctx, path, blank)
	}
	object, _ := r.Effective(at).(values.Map)
	validator := kube.NewValidator()
	return func(below values.Path) (kube.Field, bool) {
		inObject := slices.Concat(path[len(at):], below)
		field, ok := validator.Describe(object, inObject)
		if isOfUnknownKind := len(inObject) == 0 && len(field.Fields) == len(objectKeys); isOfUnknownKind {
			field.Fields = slices.Concat(field.Fields, []string{"spec"})
		}
		return field, ok
	}
}

// renderGrace is how long a completion waits for a render after its context has ended.
// The first render may need the CRDs of the whole workspace, and that search cannot be cancelled.
const renderGrace = 100 * time.Millisecond

func (r Request) renderedDescriber(ctx context.Context, path values.Path, blank any) trace.Describer {
	describer := func() trace.Describer { return r.Tracer.Describer(ctx, r.Instance, path, blank) }
	if ctx.Err() != nil {
		return describer() // It renders nothing, and tells what earlier renders have shown.
	}
	if describe, finished := timelimit.Await(ctx, renderGrace, describer); finished {
		return describe
	}
	return describer()
}

var (
	objectKeys = []string{"apiVersion", "kind", "metadata"}
	// objectListName matches what charts call their list of further objects.
	objectListName = lazyregexp.New(`^extra(Objects|Manifests|Deploy)$`)
)

// objectAround returns the whole Kubernetes object that path lies in, such as an item of extraObjects.
// A half-typed object renders as no object at all, so its own kind has to describe it.
func (r Request) objectAround(path values.Path) (at values.Path, ok bool) {
	for length := 2; length <= len(path); length++ {
		at = path[:length]
		isObject := objectListName.MatchString(at.Parent().Key()) && !at.Parent().InList()
		if entry, isMap := r.Effective(at).(values.Map); isMap && !isObject {
			isObject = !slices.ContainsFunc(objectKeys, func(key string) bool { return entry[key] == nil })
		}
		if isObject && r.PassesThrough(at) {
			return at, true
		}
	}
	return nil, false
}
