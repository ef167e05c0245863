package tmplindex_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// files holds the text of a chart named top. Missing Chart.yaml files are supplied.
type files map[string]string

func manifest(name, rest string) string {
	return "apiVersion: v2\nname: " + name + "\nversion: 1.0.0\n" + rest
}

func (fs files) load(t testing.TB) *chart.Chart {
	t.Helper()
	all := files{"Chart.yaml": manifest("top", "")}
	for name := range fs {
		parts := strings.Split(name, "/")
		for i := 0; i+2 < len(parts) && parts[i] == "charts"; i += 2 {
			all[strings.Join(parts[:i+2], "/")+"/Chart.yaml"] = manifest(parts[i+1], "")
		}
	}
	maps.Copy(all, fs)
	var buffered []*loader.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(all)) {
		buffered = append(buffered, &loader.BufferedFile{Name: name, Data: []byte(all[name])})
	}
	c, err := loader.LoadFiles(buffered)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (fs files) index(t testing.TB) *tmplindex.Index {
	t.Helper()
	c := fs.load(t)
	return tmplindex.Build(c, tmplindex.Storage{}).With(c.Values)
}

func oneTemplate(text string) files { return files{"templates/a.yaml": text} }

// checkReads takes lists of paths that are separated by spaces.
func checkReads(t *testing.T, x *tmplindex.Index, read, unread string) {
	t.Helper()
	for p := range strings.FieldsSeq(read) {
		if !x.IsRead(values.ParsePath(p)) {
			t.Errorf("%s counts as unread", p)
		}
	}
	for p := range strings.FieldsSeq(unread) {
		if x.IsRead(values.ParsePath(p)) {
			t.Errorf("%s counts as read: %+v", p, x.Reads(values.ParsePath(p)))
		}
	}
}

// short writes names of files as the tests do: "a sub/b" for top/templates/a.yaml and top/charts/sub/templates/b.yaml.
func short(names []string) string {
	return strings.NewReplacer("top/", "", "charts/", "", "templates/", "", ".yaml", "").Replace(strings.Join(names, " "))
}
