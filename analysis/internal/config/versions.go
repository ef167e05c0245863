package config

import (
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	kubeVersion = lazyregexp.New(`^v?1\.\d+(\.\d+)?([-+].*)?$`)
	apiVersion  = lazyregexp.New(`^[\w.-]+(/[\w.-]+)*$`)
)

// IsAPIVersion reports whether a chart can ask for text in .Capabilities.APIVersions.
func IsAPIVersion(text string) bool { return apiVersion.MatchString(text) }

func (p parser) kubeVersion(n *values.Node) string {
	// The text counts, since YAML reads a bare 1.30 as 1.3.
	if !kubeVersion.MatchString(n.Text) {
		p.reject(n, `kubeVersion must be a version such as "1.34"`)
		return ""
	}
	return n.Text
}

func (p parser) helmVersion(n *values.Node) int {
	if n.Value != 3.0 && n.Value != 4.0 {
		p.reject(n, "helmVersion must be 3 or 4")
		return 0
	}
	return int(n.Value.(float64))
}

func (p parser) apiVersions(n *values.Node) (apis []string) {
	for _, item := range p.texts(n) {
		if IsAPIVersion(item.Text) {
			apis = append(apis, item.Text)
		} else {
			p.reject(item, "an item of apiVersions is one API, such as example.com/v1 or example.com/v1/Widget")
		}
	}
	return apis
}
