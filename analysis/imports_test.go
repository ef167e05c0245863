package analysis_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/valuesls/valuesls/"

// layers lists the packages from the top. Each, with those inside it, imports only later ones.
var layers = strings.Fields(`cmd server analysis schemagen rename completion review rules fix check language nested change mask trace instance crds manifest worker kube render schema charts kubeversion remote deploy gotemplate tmplindex config finding release phrase yamldoc values cache diskcache revision source timelimit internal docs testenv`)

// confined lists the libraries that only some layers may import.
var confined = map[string][]string{
	"go.lsp.dev/":                    {"server"},
	"github.com/goccy/go-yaml":       {"yamldoc"},
	"github.com/hashicorp/hcl":       {"deploy"},
	"sigs.k8s.io/kustomize":          {"deploy"},
	"k8s.io/kubernetes":              {"kube"},
	"k8s.io/api/":                    {"kube"},
	"k8s.io/apiextensions-apiserver": {"kube"},
	"helm.sh/helm/v3/pkg/engine":     {"render"},
	"helm.sh/helm/v4/pkg/engine":     {"render"},
	"helm.sh/helm/v3/pkg/registry":   {"remote"},
	"net/http":                       {"remote", "testenv"},
	"os/exec":                        {"worker", "cmd", "testenv"},
	"text/template/parse":            {"tmplindex", "gotemplate"},
}

func layerOf(path string) string {
	if strings.HasPrefix(path, "internal/gittest") || strings.HasPrefix(path, "internal/testtools") {
		return "testenv" // They lie at the top so that the end-to-end tests can use them too.
	}
	layer, _, _ := strings.Cut(strings.TrimPrefix(path, "analysis/internal/"), "/")
	return layer
}

func TestImportsRunOneWay(t *testing.T) {
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".tools") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		layer := layerOf(strings.TrimPrefix(filepath.ToSlash(path), "../"))
		if !slices.Contains(layers, layer) {
			t.Errorf("%s is in no layer", path)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if own, ok := strings.CutPrefix(imported, module); ok && slices.Index(layers, layerOf(own)) < slices.Index(layers, layer) {
				t.Errorf("%s imports %s, which is above it", path, own)
			}
			for library, allowed := range confined {
				if strings.HasPrefix(imported, library) && !slices.Contains(allowed, layer) {
					t.Errorf("%s imports %s, which only %v may", path, imported, allowed)
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
