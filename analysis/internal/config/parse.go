package config

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const formatVersion = 1

var severities = []string{"error", "warning", "information", "hint", "off"}

// Parse reads the settings in root, the document of the file at path. It drops
// the CRDs and schemas that lie outside the boundary.
func Parse(files source.Files, path string, root *values.Node, boundary source.Boundary) *Config {
	p := parser{&Config{Path: path}, files, boundary}
	if version := root.Child("version"); version != nil && !values.Equal(version.Value, float64(formatVersion)) {
		p.reject(version, "this valuesls reads only version %d of %s, so none of these settings count", formatVersion, FileName)
		return p.Config
	}
	var base override
	p.fields(root, fields{
		"version":     func(*values.Node) {},
		"kubeVersion": func(n *values.Node) { p.KubeVersion = p.kubeVersion(n) },
		"helmVersion": func(n *values.Node) { p.HelmVersion = p.helmVersion(n) },
		"apiVersions": func(n *values.Node) { p.APIVersions = p.apiVersions(n) },
		"releases":    p.each(p.release),
		"fleets":      p.each(p.fleet),
		"crds":        p.each(p.crd),
		"crdCatalog":  p.into(&p.CRDCatalog),
		"schemas":     p.each(p.schema),
		"sources":     p.each(p.source),
		"rules":       func(n *values.Node) { base.rules = p.rules(n) },
		"overrides":   p.each(p.override),
		"exclude":     func(n *values.Node) { p.exclude = p.globs(n) },
	})
	p.overrides = slices.Insert(p.overrides, 0, base)
	return p.Config
}

type parser struct {
	*Config
	files    source.Files
	boundary source.Boundary
}

func (p parser) release(n *values.Node) {
	var r Release
	if p.fields(n, p.releaseFields(&r), "chart"); r.Chart != nil {
		p.Releases = append(p.Releases, r)
	}
}

func (p parser) releaseFields(r *Release) fields {
	return fields{
		"name":        p.into(&r.Name),
		"namespace":   p.into(&r.Namespace),
		"chart":       func(n *values.Node) { r.Chart = p.text(n) },
		"version":     p.into(&r.Version),
		"values":      p.each(func(n *values.Node) { p.valuesFile(n, r) }),
		"set":         func(n *values.Node) { r.Set = p.texts(n) },
		"setString":   func(n *values.Node) { r.SetString = p.texts(n) },
		"kubeVersion": func(n *values.Node) { r.KubeVersion = p.kubeVersion(n) },
		"helmVersion": func(n *values.Node) { r.HelmVersion = p.helmVersion(n) },
		"apiVersions": func(n *values.Node) { r.APIVersions = p.apiVersions(n) },
	}
}

// valuesFile reads a path, or {optional: path}.
func (p parser) valuesFile(n *values.Node, r *Release) {
	add := func(n *values.Node, optional bool) {
		if p.text(n) != nil {
			r.Values = append(r.Values, ValuesFile{n, optional})
		}
	}
	if _, isMap := n.Value.(values.Map); isMap {
		p.fields(n, fields{"optional": func(n *values.Node) { add(n, true) }}, "optional")
	} else {
		add(n, false)
	}
}

func (p parser) crd(n *values.Node) {
	if file := p.file(n); file != "" {
		p.CRDs = append(p.CRDs, file)
	}
}

func (p parser) source(n *values.Node) {
	var s Source
	p.fields(n, fields{
		"remote": p.into(&s.Remote),
		"path":   func(n *values.Node) { s.Path = p.file(n) },
	}, "remote", "path")
	if s.Remote != "" && s.Path != "" {
		p.Sources = append(p.Sources, s)
	}
}

func (p parser) schema(n *values.Node) {
	var s Schema
	p.fields(n, fields{
		"chart":    p.into(&s.Chart),
		"versions": p.into(&s.Versions),
		"file":     func(n *values.Node) { s.File = p.file(n) },
	}, "chart", "file")
	if _, err := semver.NewConstraint(s.Versions); s.Versions != "" && err != nil {
		p.reject(n.Child("versions"), `versions must be a range such as ">=2.0.0"`)
	} else if s.Chart != "" && s.File != "" {
		p.Schemas = append(p.Schemas, s)
	}
}

func (p parser) override(n *values.Node) {
	var o override
	before := len(p.Findings)
	p.fields(n, fields{
		"files": func(n *values.Node) { o.files = p.globs(n) },
		"keys": func(n *values.Node) {
			for _, key := range p.texts(n) {
				o.keys = append(o.keys, values.ParsePath(strings.ReplaceAll(key.Text, "[*]", ".*")))
			}
		},
		"rules": func(n *values.Node) { o.rules = p.rules(n) },
	}, "rules")
	// With a filter lost to a mistake, the entry would hold for everything.
	if len(p.Findings) == before {
		p.overrides = append(p.overrides, o)
	}
}

func (p parser) rules(n *values.Node) map[string]string {
	if !p.isMap(n) {
		return nil
	}
	rules := map[string]string{}
	for _, rule := range n.Children {
		p.RuleNames = append(p.RuleNames, RuleName{rule.KeyText, rule.KeyRange})
		switch {
		case rule.Value == false: // YAML reads a bare off as false.
			rules[rule.KeyText] = "off"
		case slices.Contains(severities, rule.Text):
			rules[rule.KeyText] = rule.Text
		default:
			p.report(rangeOf(rule), finding.Error, "a severity is error, warning, information, hint or off", nearest(rule.Text, severities))
		}
	}
	return rules
}

func (p parser) globs(n *values.Node) []string {
	var globs []string
	for _, glob := range p.texts(n) {
		if doublestar.ValidatePattern(glob.Text) {
			globs = append(globs, path.Clean(glob.Text))
		} else {
			p.reject(glob, "%q is not a valid file pattern", glob.Text)
		}
	}
	return globs
}

func (p parser) file(n *values.Node) string {
	if p.text(n) == nil {
		return ""
	}
	file := filepath.Clean(n.Text)
	if !filepath.IsAbs(file) {
		file = filepath.Join(filepath.Dir(p.Path), file)
	}
	if !p.boundary.Allows(p.files, file) {
		p.reject(n, "%s lies outside the workspace, so it is not read", n.Text)
		return ""
	}
	return file
}
