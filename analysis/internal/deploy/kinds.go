package deploy

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/gitops"
	"github.com/valuesls/valuesls/analysis/internal/deploy/helmfile"
	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/deploy/terraform"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// hosts lists the kinds of file that declare releases or hold parts of them.
var hosts = []struct {
	claims func(path string, text []byte) bool // quick, and without parsing
	read   func(r *host.Reader, text []byte)
}{
	{isConfig, readConfig},
	{terraform.Claims, terraform.Read},
	{gitops.Claims, gitops.Read},
	{helmfile.Claims, helmfile.Read},
}

// isHelmfile leaves out a values file whose chart happens to have a key "releases".
func isHelmfile(files source.Files, path string, text []byte) bool {
	return helmfile.Claims(path, text) && !looksLikeValues(files, strings.TrimSuffix(path, ".gotmpl"), text)
}

// hostOf returns the reader for a host's file, or nil.
func hostOf(files source.Files, path string, text []byte) func(*host.Reader, []byte) {
	for i, h := range hosts {
		if i == len(hosts)-1 && !isHelmfile(files, path, text) {
			break
		}
		if h.claims(path, text) && !isOwnValues(files, path) {
			return h.read
		}
	}
	return nil
}

// mayMatter reports whether a file's content is worth a look, going by its name.
func mayMatter(path string) bool {
	return hasExtension(path, ".yaml", ".yml", ".gotmpl", ".tf", ".tofu") ||
		filepath.Base(path) == "Kustomization" || IsValuesName(path)
}

// IsValuesName reports whether a file is named like a values file.
func IsValuesName(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	if name[0] == '.' || strings.Contains(stem, "schema") {
		return false
	}
	named := strings.HasPrefix(stem, "values") || strings.HasSuffix(stem, "values")
	return named && isYAML(name) || stem == "values" && filepath.Ext(name) == ".json" ||
		strings.HasPrefix(stem, "values-") && filepath.Ext(name) == ".json"
}

func isYAML(path string) bool { return hasExtension(path, ".yaml", ".yml") }

// isTemplateOrCode reports whether a file can be a layer only by way of its host.
func isTemplateOrCode(path string) bool {
	return hasExtension(path, ".tf", ".tofu", ".tftpl", ".tpl", ".tmpl", ".gotmpl")
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

// looksLikeValues reports whether a file is a values file by convention.
func looksLikeValues(files source.Files, path string, text []byte) bool {
	dir := filepath.Dir(path)
	if isOwnValues(files, path) || isYAML(path) && filepath.Base(dir) == "ci" && release.IsChart(files, filepath.Dir(dir)) {
		return true
	}
	return IsValuesName(path) && !isManifest(text)
}

func isOwnValues(files source.Files, path string) bool {
	return filepath.Base(path) == "values.yaml" && release.IsChart(files, filepath.Dir(path))
}

func isManifest(text []byte) bool {
	return hasTopKey(text, "apiVersion") && hasTopKey(text, "kind") && hasTopKey(text, "metadata")
}

func hasTopKey(text []byte, key string) bool {
	return bytes.HasPrefix(withoutBOM(text), []byte(key+":")) || bytes.Contains(text, []byte("\n"+key+":"))
}

func withoutBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte("\ufeff")) }

var crdKind = regexp.MustCompile(`\nkind: *["']?CustomResourceDefinition\b`)

func holdsCRD(text []byte) bool {
	return crdKind.Match(text) || bytes.HasPrefix(text, []byte("kind: CustomResourceDefinition"))
}

// enclosingChart returns the folder of the nearest chart that holds path, within its repository, or "".
func enclosingChart(files source.Files, path string) string {
	repository := scan.Repository(filepath.Dir(path))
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

func isTemplate(files source.Files, path string) bool {
	chart := enclosingChart(files, path)
	return chart != "" && source.Under(filepath.Join(chart, "templates"), path)
}

var chartComment = regexp.MustCompile(`^\s*#\s*valuesls:(?:\s*ignore=\S+)?\s*chart=["']?(.+?)["']?(?:\s+ignore=\S+)?\s*$`)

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
