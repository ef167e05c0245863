package tmplindex_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// storeIndex indexes a chart as one run of the program would.
func storeIndex(c *chart.Chart) *tmplindex.Index {
	disk := diskcache.Open()
	defer disk.Close()
	return tmplindex.Build(c, tmplindex.Storage{Disk: disk, MayHoldValues: func(name string) bool { return name == "top/prod.yaml" }})
}

func TestStoredIndexIsTheSame(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	charts := map[string]*chart.Chart{}
	for seed := range uint64(50) {
		charts[fmt.Sprint("seed ", seed)] = generator{Rand: rand.New(rand.NewPCG(seed, 0))}.chart().load(t)
	}
	folders, _ := filepath.Glob("../../../testdata/charts/*")
	for _, folder := range folders {
		var err error
		if charts[folder], err = loader.Load(folder); err != nil {
			t.Fatal(err)
		}
	}
	for name, c := range charts {
		storeIndex(c)
		if err := tmplindex.CompareWithStored(c, diskcache.Open()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStoredIndexTakesTheDefaultsOfEachRun(t *testing.T) {
	t.Setenv("VALUESLS_CACHE", t.TempDir())
	for key, other := range map[string]string{"a": "b", "b": "a"} {
		x := storeIndex(files{
			"charts/sub/templates/a.yaml": `{{ tpl .Values.text . }}`,
			"charts/sub/values.yaml":      "text: '{{ .Values." + key + " }}'",
		}.load(t))
		if !x.IsRead(values.Keys("sub", key)) || x.IsRead(values.Keys("sub", other)) {
			t.Errorf("with defaults that read %s, the keys are %v", key, x.Keys(values.Keys("sub")))
		}
	}
}

func TestIndexThatRanAValuesFileIsNotStored(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("VALUESLS_CACHE", dir)
	storeIndex(files{"templates/a.yaml": `{{ tpl (.Files.Get .Values.file) . }}`, "prod.yaml": `a: {{ .Values.a | default "hunter2" }}`}.load(t))
	if written, _ := os.ReadDir(dir); len(written) > 0 {
		t.Errorf("the cache holds %v", written)
	}
}
