package render

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// IsTestHook reports whether an object is only for "helm test". An install never
// applies it, so it is not to be judged. It stays in the output, as its values do have an effect.
func IsTestHook(object values.Map) bool {
	annotation, _ := values.Get(object, values.Keys("metadata", "annotations", "helm.sh/hook"))
	events, _ := annotation.(string)
	for event := range strings.SplitSeq(events, ",") {
		switch strings.ToLower(strings.TrimSpace(event)) {
		case "test", "test-success", "test-failure": // the last two are Helm 2's names
		default:
			return false
		}
	}
	return true
}
