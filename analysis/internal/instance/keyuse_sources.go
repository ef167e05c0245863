package instance

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/panics"
)

// keySurvey reads the keys of the workspace's saved files in the background.
type keySurvey struct {
	sync.Mutex
	result            *KeyUse       // of the last survey that ended
	running           chan struct{} // closed when the survey ends; nil if none runs
	fingerprint       uint64
	started, restEnds time.Time
}

const (
	// surveyPatience is how long after a survey starts a caller with a deadline waits for it.
	surveyPatience = 100 * time.Millisecond
	// surveyRest is how many times as long as a slow survey took the next one is put off.
	surveyRest = 20
	// surveyBudget bounds the time for linking. The files that are left then go uncounted.
	surveyBudget = 30 * time.Second
)

// WorkspaceKeys returns the keys that the workspace's saved files set. That takes seconds in a large workspace,
// so a caller with a deadline may get an earlier result, or nil if there is none yet.
func (in *Instance) WorkspaceKeys(ctx context.Context) *KeyUse {
	survey := &in.loader.keys
	if running, started := in.loader.surveyKeys(in.Files.Saved()); running != nil {
		if _, hasDeadline := ctx.Deadline(); hasDeadline {
			var cancel context.CancelFunc
			ctx, cancel = context.WithDeadline(ctx, started.Add(surveyPatience))
			defer cancel()
		}
		select {
		case <-running:
		case <-ctx.Done():
		}
	}
	survey.Lock()
	defer survey.Unlock()
	return survey.result
}

// surveyKeys starts a survey if one is due, and returns the one that runs.
func (l *Loader) surveyKeys(saved source.Files) (running <-chan struct{}, started time.Time) {
	s, fingerprint := &l.keys, l.usage.Load().fingerprint
	s.Lock()
	defer s.Unlock()
	isDue := s.result == nil || (s.fingerprint != fingerprint && time.Now().After(s.restEnds))
	if s.running == nil && isDue {
		s.running, s.fingerprint, s.started = make(chan struct{}), fingerprint, time.Now()
		go func() {
			use := newKeyUse()
			// The check of a file that cannot be linked reports that. What was read before it still serves.
			_ = panics.Catch(func() error { l.readKeys(saved, use); return nil })
			s.finish(use)
		}()
	}
	return s.running, s.started
}

func (s *keySurvey) finish(use *KeyUse) {
	s.Lock()
	defer s.Unlock()
	if took := time.Since(s.started); took > surveyPatience {
		s.restEnds = time.Now().Add(surveyRest * took)
	}
	close(s.running)
	s.result, s.running = use, nil
}

func (l *Loader) readKeys(saved source.Files, use *KeyUse) {
	type layerID struct {
		chart string
		at    source.Span
	}
	seen, resolved := map[layerID]bool{}, map[string]string{}
	fileOf := func(n *values.Node) string {
		file := n.KeySpan().File
		if resolved[file] == "" {
			resolved[file] = saved.Resolve(file)
		}
		return resolved[file]
	}
	targets, _ := l.Finder.Targets(saved, l.settings.Roots) // what cannot be listed sets no keys
	deadline := time.Now().Add(surveyBudget)
	for _, target := range targets {
		// Linking a file again would evaluate the deploy tool's file that has just listed it.
		if isRead := resolved[target] != ""; isRead || time.Now().After(deadline) {
			continue
		}
		for _, r := range l.Finder.For(saved, target).Releases {
			for _, layer := range r.Layers {
				if id := (layerID{chartID(r.Chart), layer.Span()}); !seen[id] && isOverride(layer) {
					seen[id] = true
					use.add(r.Chart, nil, layer.Root, fileOf)
				}
			}
		}
	}
}

// isOverride reports whether a layer shows what people change. Even the keys of a sensitive one stay out of other files.
func isOverride(layer *release.Layer) bool { return !layer.Defaults && !layer.Sensitive }

// Limits on the examples that are read of one chart with its subcharts.
const (
	maxExamples    = 100
	maxExampleSize = 64 << 10
)

// examplePatterns match the values files that charts ship.
var examplePatterns = []string{"values?*.y*ml", "ci/*.y*ml", "examples/*.y*ml", "examples/*/*values*.y*ml"}

// ExampleKeys returns which of the chart's own example and test files set the keys of the map at path.
func (in *Instance) ExampleKeys(path values.Path) Setters {
	type key struct{}
	chart := release.ChartRef{Path: in.Chart.Path}
	return charts.Derive(in.Chart, key{}, func() *KeyUse {
		use, left := newKeyUse(), maxExamples
		for _, part := range in.Chart.Parts {
			names := in.exampleNames(part.Bundle)
			names = names[:min(len(names), left)]
			left -= len(names)
			for _, name := range names {
				file := in.Files.Resolve(part.Bundle.PathOf(name))
				root := yamldoc.Parse(in.exampleText(part.Bundle, name)).Documents[0].Root
				if isManifest := root.Child("apiVersion") != nil && root.Child("kind") != nil; !isManifest {
					use.add(chart, part.Prefix, root, func(*values.Node) string { return file })
				}
			}
		}
		return use
	}).In(SameMap, chart, path)
}

func (in *Instance) exampleNames(bundle *charts.Bundle) []string {
	names := slices.Sorted(maps.Keys(bundle.Files))
	if !charts.Packed(bundle.Origin) {
		names = in.namesBelow(bundle.Origin, "")
	}
	return slices.DeleteFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "values.schema.") || !slices.ContainsFunc(examplePatterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	})
}

// namesBelow lists the files of a chart's folder that may be examples. The chart itself holds only those that Helm needs.
func (in *Instance) namesBelow(chart, folder string) (names []string) {
	entries, _ := in.Files.ReadDir(filepath.Join(chart, folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name)
		if !entry.Type.IsDir() {
			names = append(names, name)
		} else if name == "ci" || name == "examples" || folder == "examples" {
			names = append(names, in.namesBelow(chart, name)...)
		}
	}
	return names
}

func (in *Instance) exampleText(bundle *charts.Bundle, name string) []byte {
	text := bundle.Files[name]
	if file := bundle.PathOf(name); !charts.Packed(file) && in.Boundary.Allows(in.Files, file) {
		text, _ = in.Files.Saved().Read(file)
	}
	if len(text) > maxExampleSize {
		return nil
	}
	return text
}
