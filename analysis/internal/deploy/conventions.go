package deploy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// isIndexed reports whether the index reads a file, going by its name.
func isIndexed(path string) bool { return isYAML(path) || IsValuesName(path) || hasToolFileName(path) }

// IsValuesName reports whether a file is named like a values file.
func IsValuesName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	switch {
	case name[0] == '.' || strings.Contains(stem, "schema"):
		return false
	case isYAML(name):
		return strings.HasPrefix(stem, "values") || strings.HasSuffix(stem, "values")
	case isJSON(name):
		return stem == "values" || strings.HasPrefix(stem, "values-")
	}
	return false
}

func isYAML(path string) bool { return hasExtension(path, ".yaml", ".yml") }

func isJSON(path string) bool { return hasExtension(path, ".json") }

func withoutTemplateExtension(path string) string {
	if maskOfExtension(path) != nil {
		return strings.TrimSuffix(path, filepath.Ext(path))
	}
	return path
}

// isTemplateOrCode reports whether a file can be a layer only by way of a deploy tool.
func isTemplateOrCode(path string) bool {
	isCode := hasToolFileName(path) && !isYAML(path) && !isJSON(path)
	return isCode || maskOfExtension(path) != nil
}

// ownValues returns the path of a chart's values.yaml.
func ownValues(chart string) string { return filepath.Join(chart, "values.yaml") }

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// looksLikeValues reports whether a file is a values file by convention.
func looksLikeValues(files source.Files, path string, text []byte) bool {
	if isOwnValues(files, path) || IsCIValues(files, path) {
		return true
	}
	return IsValuesName(path) && !isManifest(text)
}

// IsCIValues reports whether a file lies in a chart's ci folder, where chart-testing looks for values.
func IsCIValues(files source.Files, path string) bool {
	dir := filepath.Dir(path)
	return isYAML(path) && filepath.Base(dir) == "ci" && release.IsChart(files, filepath.Dir(dir))
}

func isOwnValues(files source.Files, path string) bool {
	return filepath.Base(path) == "values.yaml" && release.IsChart(files, filepath.Dir(path))
}

// otherToolsName matches the names of the YAML files of common tools that have nothing to do with Helm.
var otherToolsName = lazyregexp.New(`^(Chart|requirements|action|(docker-)?compose([.-].*)?|mkdocs|codecov|ct|cr|Taskfile|pnpm-.*|buildspec|cloudbuild|` +
	`azure-pipelines|bitbucket-pipelines|artifacthub-.*|environment|galaxy|_config|skaffold)\.ya?ml$`)

// otherToolsKeys are the sets of top-level keys that tell a manifest, a workflow, a schema and an API description.
var otherToolsKeys = [][]string{{"apiVersion", "kind"}, {"on", "jobs"}, {"$schema"}, {"openapi"}, {"swagger"}}

// mayHoldValues reports whether a file below root is not plainly something other than values.
func mayHoldValues(root, path string, text []byte) bool {
	name := filepath.Base(path)
	if maskOfExtension(name) != nil {
		return strings.Contains(strings.ToLower(name), "values")
	}
	isHidden := strings.Contains(strings.TrimPrefix(path, root), string(filepath.Separator)+".")
	if !isYAML(name) || isHidden || otherToolsName.MatchString(name) {
		return false
	}
	hasAll := func(keys []string) bool {
		return !slices.ContainsFunc(keys, func(key string) bool { return !hasTopKey(text, key) })
	}
	return topKey.Match(withoutBOM(text)) && !slices.ContainsFunc(otherToolsKeys, hasAll)
}

var topKey = lazyregexp.New(`(?m)^[\w"'{][^\n]*:`)

func isManifest(text []byte) bool {
	return hasTopKey(text, "apiVersion") && hasTopKey(text, "kind") && hasTopKey(text, "metadata")
}

func hasTopKey(text []byte, key string) bool {
	return bytes.HasPrefix(withoutBOM(text), []byte(key+":")) || bytes.Contains(text, []byte("\n"+key+":"))
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

var crdKind = lazyregexp.New(`\nkind: *["']?CustomResourceDefinition\b`)

func holdsCRD(text []byte) bool {
	return crdKind.Match(text) || bytes.HasPrefix(text, []byte("kind: CustomResourceDefinition"))
}

// enclosingChart returns the folder of the nearest chart that holds path, within its repository, or "".
func enclosingChart(files source.Files, path string) string {
	repository := scan.Repository(files, filepath.Dir(path))
	for dir := range scan.Upwards(filepath.Dir(path)) {
		if release.IsChart(files, dir) {
			return dir
		}
		if dir == repository {
			break
		}
	}
	return ""
}

func isChartTemplate(files source.Files, path string) bool {
	chart := enclosingChart(files, path)
	return chart != "" && source.Under(filepath.Join(chart, "templates"), path)
}

var chartComment = lazyregexp.New(`^\s*#\s*valuesls:(?:\s*ignore=\S+)?\s*chart=["']?(.+?)["']?(?:\s+ignore=\S+)?\s*$`)

// commentedChart returns the range of the chart that a comment at the top of text names.
func commentedChart(text []byte) (source.Range, bool) {
	at := len(text) - len(withoutBOM(text))
	for line := range bytes.Lines(text[at:]) {
		content := bytes.TrimSpace(line)
		if len(content) > 0 && content[0] != '#' && string(content) != "---" {
			break
		}
		if bytes.Contains(line, []byte("valuesls:")) {
			if m := chartComment.FindSubmatchIndex(line); m != nil {
				return source.Range{Start: at + m[2], End: at + m[3]}, true
			}
		}
		at += len(line)
	}
	return source.Range{}, false
}
