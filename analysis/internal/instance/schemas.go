package instance

import (
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"path/filepath"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Schema is a schema with the part of the chart whose values it governs.
type Schema struct {
	*schema.Schema // nil if Err is set
	Part           *charts.Part
	Err            error
	// Extra marks a schema for the application behind the chart, which Helm does not apply.
	Extra bool
	// DocsOnly marks a values.schema.yaml, which Helm does not read.
	DocsOnly bool
}

// Schemas returns those of every part of the chart: its own, the built-in extra one, and the user's.
func (in *Instance) Schemas() []Schema {
	if in.Chart == nil {
		return nil
	}
	return in.schemas()
}

// SchemaEntries yields what each schema that covers path says of it.
func (in *Instance) SchemaEntries(path values.Path) iter.Seq2[Schema, schema.Entry] {
	return func(yield func(Schema, schema.Entry) bool) {
		for _, s := range in.Schemas() {
			if s.Schema == nil || !path.HasPrefix(s.Part.Prefix) {
				continue
			}
			if !yield(s, s.Describe(path[len(s.Part.Prefix):])) {
				return
			}
		}
	}
}

// Enforces reports whether a violation of the schema stops the release or its application.
func (in *Instance) Enforces(s Schema) bool {
	if s.Schema == nil || s.DocsOnly {
		return false
	}
	return s.Extra || !in.Release.SkipSchema
}

// StopsHelm reports whether Helm refuses the release because it cannot compile the schema.
// Up to 3.18.4 it takes a mix of drafts that our library does not.
func (in *Instance) StopsHelm(s Schema) bool {
	_, isInvalid := errors.AsType[schema.InvalidError](s.Err)
	isApplied := !s.Extra && !s.DocsOnly && !in.Release.SkipSchema
	if !isInvalid || !isApplied || in.Target.Helm == release.EarlyHelm3 {
		return false
	}
	return in.enabledParts()[s.Part.Name]
}

func (in *Instance) loadSchemas() (all []Schema) {
	for _, part := range in.Chart.Parts {
		add := func(s Schema, path string, text []byte) {
			s.Part = part
			s.Schema, s.Err = in.loader.compile(path, text, s.Extra, in.Target.Helm == release.EarlyHelm3 && !s.Extra)
			all = append(all, s)
		}
		if text, ok := part.Bundle.Files["values.schema.json"]; ok {
			add(Schema{}, part.Bundle.PathOf("values.schema.json"), text)
		} else if text, ok := part.Bundle.Files["values.schema.yaml"]; ok {
			add(Schema{DocsOnly: true}, part.Bundle.PathOf("values.schema.yaml"), text)
		}
		if text, ok := schema.Builtin(part.Helm.Name()); ok {
			add(Schema{Extra: true}, "", text)
		}
		for _, extra := range in.Config.Schemas {
			if !isFor(extra, part) {
				continue
			}
			if text, err := in.Files.Read(extra.File); err == nil && in.Boundary.Allows(in.Files, extra.File) {
				add(Schema{Extra: true}, extra.File, text)
			} else {
				all = append(all, Schema{Part: part, Extra: true, Err: fmt.Errorf("%s cannot be read", filepath.Base(extra.File))})
			}
		}
	}
	return all
}

func isFor(extra config.Schema, part *charts.Part) bool {
	if extra.Chart != part.Helm.Name() {
		return false
	}
	return extra.Versions == "" || chartutil.IsCompatibleRange(extra.Versions, part.Helm.Metadata.Version)
}

type schemaKey struct {
	path             string
	content          uint64
	extra, earlyHelm bool
	downloads        int64 // a download may resolve a reference
}

type compiledSchema struct {
	schema *schema.Schema
	err    error
}

func (l *Loader) compile(path string, text []byte, extra, earlyHelm bool) (*schema.Schema, error) {
	key := schemaKey{path, maphash.Bytes(l.seed, text), extra, earlyHelm, l.Downloads.Stamp()}
	compiled := l.schemas.GetOrCompute(key, func() (compiledSchema, int) {
		s, err := schema.Compile(path, text, schema.Options{Downloaded: l.Downloads.Schema, Extra: extra, EarlyHelm: earlyHelm})
		if err != nil {
			err = fmt.Errorf("%s is not a valid schema: %w", filepath.Base(path), err)
		}
		return compiledSchema{s, err}, parsedSize * len(text)
	})
	return compiled.schema, compiled.err
}
