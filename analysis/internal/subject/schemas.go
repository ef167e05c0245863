package subject

import (
	"bytes"
	"fmt"
	"path/filepath"
	"sync/atomic"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// schemas returns the schemas of every part of a chart: its own, the shipped extra one, and the user's.
func (l *Loader) schemas(files source.Files, c *charts.Chart, settings *config.Config, boundary source.Boundary) (all []Schema) {
	for _, part := range c.Parts {
		add := func(s Schema, path string, text []byte) {
			s.Part = part
			s.Schema, s.Err = l.compile(c, path, text, s.Extra)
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
		for _, extra := range settings.Schemas {
			if extra.Chart != part.Helm.Name() || extra.Versions != "" && !chartutil.IsCompatibleRange(extra.Versions, part.Helm.Metadata.Version) {
				continue
			}
			if text, err := files.Read(extra.File); err == nil && boundary.Allows(files, extra.File) {
				add(Schema{Extra: true}, extra.File, text)
			} else {
				all = append(all, Schema{Part: part, Extra: true, Err: fmt.Errorf("%s cannot be read", filepath.Base(extra.File))})
			}
		}
	}
	return all
}

type compiled struct {
	text      []byte
	downloads int64
	schema    *schema.Schema
	err       error
}

func (l *Loader) compile(c *charts.Chart, path string, text []byte, extra bool) (*schema.Schema, error) {
	type key struct{ path string }
	slot := charts.Derive(c, key{path}, func() *atomic.Pointer[compiled] { return new(atomic.Pointer[compiled]) })
	last := slot.Load()
	if last == nil || !bytes.Equal(last.text, text) || last.schema != nil && len(last.schema.Unresolved) > 0 && last.downloads != l.Downloads.Stamp() {
		last = &compiled{text: text, downloads: l.Downloads.Stamp()}
		if last.schema, last.err = schema.Compile(path, text, schema.Options{Downloaded: l.Downloads.Schema, Extra: extra}); last.err != nil {
			last.err = fmt.Errorf("%s is not a valid schema: %w", filepath.Base(path), last.err)
		}
		slot.Store(last)
	}
	return last.schema, last.err
}

type merger struct {
	defaults *charts.Defaults
	helm     int
	*render.Merger
}

// Merged returns the values that the templates receive when the user's are these,
// and the names of the parts of the chart that are enabled.
func (s *Subject) Merged(user values.Map) (merged values.Map, enabled map[string]bool, err error) {
	type key struct{ own bool }
	slot := charts.Derive(s.Chart, key{s.OwnDefaults()}, func() *atomic.Pointer[merger] { return new(atomic.Pointer[merger]) })
	m := slot.Load()
	if m == nil || m.defaults != s.Defaults || m.helm != s.Target.Helm {
		m = &merger{s.Defaults, s.Target.Helm, render.NewMerger(s.Chart.Helm, s.Defaults.Own, s.Target.Helm)}
		slot.Store(m)
	}
	resolved, merged, err := m.Merge(user)
	if err != nil {
		return nil, nil, err
	}
	enabled = map[string]bool{}
	for pending := []*chart.Chart{resolved}; len(pending) > 0; pending = append(pending[1:], pending[0].Dependencies()...) {
		enabled[pending[0].ChartFullPath()] = true
	}
	return merged, enabled, nil
}
