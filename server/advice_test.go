package server

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Helm's own --set flags are left out: messages name them to explain a value's type.
var commandLine = regexp.MustCompile(`valuesls (fetch|check|fix|diff|explain|releases|schema)\b|with -f\b|` +
	` --(root|source|chart|crds|download|environment|var-file|kube-version|helm-version|api-versions|namespace|release-name|since)\b`)

// These come about only with a flag, so no editor shows them.
var onlyWithFlags = []string{"give --environment one that it declares", "add --download", "delete its archive from charts/, and add --download"}

// These files serve the commands diff and schema, which the server lacks.
var onlyInCommands = regexp.MustCompile(`/analysis/(diff\w*\.go|schema\.go|internal/schemagen/)`)

func TestNoAdviceNamesACommandLine(t *testing.T) {
	reworded := 0
	err := filepath.WalkDir("../analysis", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		if onlyInCommands.MatchString(filepath.ToSlash(path)) {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for _, text := range messagesIn(file) {
			if !commandLine.MatchString(text) || slices.Contains(onlyWithFlags, text) {
				continue
			}
			reworded++
			if shown := editorAdvice(text, ""); commandLine.MatchString(shown) {
				t.Errorf("%s: an editor would show %q: reword it in advice.go", path, shown)
			}
		}
		return nil
	})
	if err != nil || reworded == 0 {
		t.Fatalf("found %d pieces of advice: %v", reworded, err)
	}
}

// messagesIn returns the strings of a file, apart from the rules' documentation.
func messagesIn(file *ast.File) (texts []string) {
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.KeyValueExpr:
			key, ok := n.Key.(*ast.Ident)
			return !ok || (key.Name != "Doc" && key.Name != "Intro")
		case *ast.BasicLit:
			if text, err := strconv.Unquote(n.Value); err == nil {
				texts = append(texts, text)
			}
		}
		return true
	})
	return texts
}
