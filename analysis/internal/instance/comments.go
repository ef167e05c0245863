package instance

import "github.com/valuesls/valuesls/analysis/internal/values"

// Comment returns what the comments in values.yaml say of a key, without regard to the schemas.
func (in *Instance) Comment(path values.Path) string {
	for _, part := range in.partsAbove(path) {
		if doc := in.valuesFile(part).docs().ByPath[path[len(part.Prefix):].String()]; doc != "" {
			return doc
		}
	}
	return ""
}
