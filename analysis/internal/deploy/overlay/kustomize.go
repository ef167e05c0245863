package overlay

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Results keeps what Kustomize made of its inputs. It is safe for concurrent use.
type Results = cache.Table[[sha256.Size]byte, result]

// NewResults returns an empty set of results.
func NewResults() *Results { return cache.NewTable[[sha256.Size]byte, result]() }

type result struct {
	outputs []values.Map
	size    int
	// err is never shown, as it quotes the user's text and names our made-up paths.
	err error
}

// maxTime bounds one run of Kustomize, whose time grows with the objects times the steps.
const maxTime = time.Minute

var tooSlow = &values.Cause{Name: "kustomization that takes more than a minute to build", Cure: "split it"}

// run returns what Kustomize makes of the copy.
func (t *tree) run() result {
	if len(t.resources) == 0 && t.steps == 0 {
		return result{}
	}
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t.copies)) {
		_, _ = fmt.Fprintf(sum, "%s %d %s", name, len(t.copies[name]), t.copies[name])
	}
	return t.builder.results.GetOrCompute([sha256.Size]byte(sum.Sum(nil)), func() (result, int) {
		r, err := timelimit.Run(context.Background(), &timelimit.Guard{}, maxTime, func(context.Context) (r result) {
			r.outputs, r.size, r.err = kustomize(t.copies)
			return r
		})
		r.err = cmp.Or(err, r.err)
		return r, r.size
	})
}

// isClashOfShapes reports whether Kustomize has refused to merge a map, a list and a scalar with one another.
func isClashOfShapes(err error) bool { return strings.Contains(err.Error(), "wrong node kind") }

// prepareSchema spares parsing the schema of Kubernetes, which tells Kustomize nothing about custom resources and
// ConfigMaps. The rest is parsed at once, as Kustomize would otherwise write it while another build reads it.
var prepareSchema = sync.OnceFunc(func() {
	openapi.SuppressBuiltInSchemaUse()
	openapi.Schema()
})

// kustomize builds the files, and returns the objects with their size in memory.
func kustomize(copies map[string][]byte) (outputs []values.Map, size int, err error) {
	const bytesPerByte = 8
	prepareSchema()
	files := filesys.MakeFsInMemory()
	for name, text := range copies {
		if err := files.WriteFile(name, text); err != nil {
			return nil, 0, err
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, "/"+rootName)
	if err != nil {
		return nil, 0, err
	}
	for _, o := range built.Resources() {
		var output values.Map
		text, err := o.MarshalJSON()
		if err != nil {
			return nil, 0, err
		}
		if err := json.Unmarshal(text, &output); err != nil {
			return nil, 0, err
		}
		outputs, size = append(outputs, output), size+bytesPerByte*len(text)
	}
	return outputs, size, nil
}
