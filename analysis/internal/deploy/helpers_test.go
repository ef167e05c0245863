package deploy_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

type tree = map[string]string

const chartYAML = "apiVersion: v2\nname: web\nversion: 1.0.0\n"

type workspace struct {
	*deploy.Finder
	t     testing.TB
	root  string
	files source.Files
}

// runTemplate needs no worker, as the templates of these tests end.
func runTemplate(job gotemplate.Job) (gotemplate.Result, error) { return gotemplate.Run(job), nil }

// open makes a workspace with a chart in the folder "chart", and works in it.
func open(t testing.TB, files tree, o deploy.Options) *workspace {
	t.Helper()
	files["chart/Chart.yaml"] = chartYAML
	root := testenv.Tree(t, files)
	t.Chdir(root)
	o.Roots = []string{root}
	o.Choices.RunTemplate = runTemplate
	finder, err := deploy.NewFinder(source.Files{}, o)
	if err != nil {
		t.Fatal(err)
	}
	return &workspace{Finder: finder, t: t, root: root}
}

func (w *workspace) path(name string) string {
	if strings.HasPrefix(name, "--") {
		return name
	}
	return filepath.Join(w.root, name)
}

func (w *workspace) name(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, w.root+string(filepath.Separator)))
}

func (w *workspace) write(name, text string) { w.files = w.files.With(w.path(name), []byte(text)) }

func (w *workspace) result(name string) deploy.Result { return w.For(w.files, w.path(name)) }

func (w *workspace) release(name string) *release.Release {
	w.t.Helper()
	result := w.result(name)
	if len(result.Releases) != 1 {
		w.t.Fatalf("%s has %d releases, want 1; findings: %q", name, len(result.Releases), w.findings(name))
	}
	return result.Releases[0]
}

func (w *workspace) text(path string) []byte {
	w.t.Helper()
	text, err := w.files.Read(path)
	if virtual, ok := w.Virtual(path); ok && err != nil {
		return virtual
	}
	if err != nil {
		w.t.Fatal(err)
	}
	return text
}

func (w *workspace) at(file string, r source.Range) string {
	return string(w.text(file)[r.Start:r.End])
}

// apply makes edits, which must all lie in file, and returns its new text.
func (w *workspace) apply(file string, edits source.Edits) string {
	w.t.Helper()
	for other := range edits {
		equal(w.t, other, file)
	}
	text, err := source.Apply(w.text(file), edits[file])
	if err != nil {
		w.t.Fatalf("%v: %+v", err, edits)
	}
	w.files = w.files.With(file, text)
	return string(text)
}

// edit makes changes in the layer that supplies key, and returns the new text of its file.
func (w *workspace) edit(name, key string, changes ...values.Change) (string, error) {
	w.t.Helper()
	layer, _ := w.release(name).Origin(path(key), release.Helm3)
	if layer == nil {
		w.t.Fatalf("no layer sets %s", key)
	}
	edits, err := layer.Edits(changes...)
	if err != nil {
		return "", err
	}
	return w.apply(layer.Span().File, edits), nil
}

// summary describes each release of a file on one line. A "?" marks an unknown path, and "..." an opaque layer.
func (w *workspace) summary(name string) string {
	var lines []string
	for _, rel := range w.result(name).Releases {
		words := []string{rel.Name, rel.Namespace, w.name(rel.Chart.Path), rel.Chart.Repo, rel.Chart.Name, rel.Chart.Version, show(rel.Values(release.Helm3))}
		unknowns, opaque := rel.UnknownPaths(), rel.HasOpaqueLayer()
		for _, p := range unknowns {
			words = append(words, p.String()+"?")
		}
		if opaque {
			words = append(words, "...")
		}
		var present []string
		for _, word := range words {
			if word != "" {
				present = append(present, word)
			}
		}
		lines = append(lines, strings.Join(present, " "))
	}
	return strings.Join(lines, "\n")
}

// findings describes each finding of a file by its code, severity and the text that it sits on.
func (w *workspace) findings(name string) string {
	var lines []string
	for _, n := range w.result(name).Findings {
		lines = append(lines, fmt.Sprintf("%s %s %s", n.Code, n.Severity, w.at(n.File, n.Range)))
	}
	return strings.Join(lines, "\n")
}

// applyFix applies the first fix of the file's first found.
func (w *workspace) applyFix(name string) string {
	w.t.Helper()
	findings := w.result(name).Findings
	if len(findings) == 0 || len(findings[0].Suggestions) == 0 {
		w.t.Fatalf("no fix among %+v", findings)
	}
	return w.apply(findings[0].File, findings[0].Suggestions[0].Edits)
}

// show writes values as JSON with single quotes, and an int64 as 2i.
func show(v values.Map) string {
	v = values.ReplaceUnknown(values.WithoutUnknown(v), "?")
	for p, item := range values.All(v) {
		if n, ok := item.(int64); ok {
			v = values.Apply(v, values.SetTo(p, fmt.Sprintf("@%di@", n)))
		}
	}
	text, _ := json.Marshal(v)
	return strings.NewReplacer(`"@`, "", `@"`, "", `\"`, `"`, `"`, "'").Replace(string(text))
}

func path(key string) values.Path { return values.ParsePath(key) }

func set(key string, value any) values.Change { return values.SetTo(path(key), value) }

func move(key, to string) values.Change { return values.MoveTo(path(key), path(to)) }

func remove(key string) values.Change { return values.Removal(path(key)) }

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("got:\n%v\n(-want +got):\n%s", got, diff)
	}
}
