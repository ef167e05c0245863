// Package language finds the text in other languages that rendered objects hold, and parses it.
//
// It errs on the side of silence: the program that reads a text may fill in placeholders first, or take a dialect.
package language

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Name is the usual name of a language.
type Name = phrase.Text

// The languages. INI is not among them, as no two programs agree on what is an error in it.
const (
	JSON   Name = "JSON"
	YAML   Name = "YAML"
	TOML   Name = "TOML"
	PromQL Name = "PromQL"
)

// Text is a field whose place shows its language.
type Text struct {
	manifest.Field
	Language Name
	Content  string // a Secret's is decoded
}

// Texts returns the texts of some objects.
func Texts(objects []manifest.Object) (texts []Text) {
	add := func(f manifest.Field) {
		if text, ok := At(f); ok {
			texts = append(texts, text)
		}
	}
	for _, o := range objects {
		for _, place := range mapsOfTexts {
			entries, _ := values.Get(o.Value, place)
			byKey, _ := entries.(values.Map)
			for _, key := range slices.Sorted(maps.Keys(byKey)) {
				add(manifest.Field{Object: o, Path: place.Child(key)})
			}
		}
		if o.Kind() != "PrometheusRule" {
			continue
		}
		for _, expr := range o.At("spec").Find("groups", manifest.Each, "rules", manifest.Each, "expr") {
			add(expr)
		}
	}
	return texts
}

var mapsOfTexts = []values.Path{
	values.Keys("data"), values.Keys("stringData"),
	values.Keys("metadata", "annotations"), values.Keys("spec", "template", "metadata", "annotations"),
}

// At returns the text in a field, if its place shows a language.
func At(f manifest.Field) (Text, bool) {
	text := Text{Field: f}
	switch kind, key := f.Object.Kind(), f.Path.Key(); {
	case f.IsData() && (kind == "ConfigMap" || kind == "Secret"):
		text.Language = languageOfFile(f)
	case f.Path.Parent().Key() == "annotations" && isJSONAnnotation(key):
		text.Language = JSON
	case kind == "PrometheusRule" && key == "expr":
		text.Language = PromQL
	}
	if text.Language == "" {
		return Text{}, false
	}
	text.Content = f.PlainText()
	return text, text.Content != ""
}

// arrayOfTables matches a header such as [[inputs.cpu]], which only TOML has.
var arrayOfTables = lazyregexp.New(`(?m)^[ \t]*\[\[\w+(\.\w+)+\]\]\s*$`)

func languageOfFile(f manifest.Field) Name {
	switch path.Ext(f.Path.Key()) {
	case ".json":
		return JSON
	case ".yaml", ".yml":
		return YAML
	case ".toml":
		return TOML
	case ".conf":
		if content := f.PlainText(); strings.Contains(content, "[[") && arrayOfTables.MatchString(content) {
			return TOML
		}
	}
	return ""
}

// jsonAnnotations lists the annotations that their controllers read as JSON. One that ends in a dot is a prefix.
var jsonAnnotations = []string{
	"alb.ingress.kubernetes.io/actions.",
	"alb.ingress.kubernetes.io/auth-idp-cognito",
	"alb.ingress.kubernetes.io/auth-idp-oidc",
	"alb.ingress.kubernetes.io/conditions.",
	"alb.ingress.kubernetes.io/listen-ports",
	"alb.ingress.kubernetes.io/mutual-authentication",
	"beta.cloud.google.com/backend-config",
	"cloud.google.com/app-protocols",
	"cloud.google.com/backend-config",
	"cloud.google.com/neg",
}

func isJSONAnnotation(key string) bool {
	return slices.ContainsFunc(jsonAnnotations, func(name string) bool {
		return key == name || (strings.HasSuffix(name, ".") && strings.HasPrefix(key, name))
	})
}

// With returns the text with other content.
func (t Text) With(content string) Text {
	t.Content = content
	return t
}

// Line returns a line of the text, counted from 0, or "" if there is no such line.
func (t Text) Line(n int) string { return lineOf(t.Content, n) }

func lineOf(text string, n int) string {
	if lines := strings.Split(text, "\n"); 0 <= n && n < len(lines) {
		return lines[n]
	}
	return ""
}

// lineAt returns the line of an offset. The end of the text counts as its last line that is not blank.
func lineAt(text string, offset int) int {
	end := len(strings.TrimRight(text, " \t\r\n"))
	return strings.Count(text[:max(min(offset, end), 0)], "\n")
}
