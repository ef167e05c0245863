package render

import (
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// IsHook reports whether an object is a hook, which Helm applies apart from the release.
func IsHook(object values.Map) bool { return len(eventsOf(object)) > 0 }

// IsNeverApplied reports whether an object is a hook for "helm test" alone, or one that Helm skips for an event that
// it does not know. It is not to be judged, but stays in the output, as its values do have an effect.
func IsNeverApplied(object values.Map) bool {
	onlyTests := IsHook(object)
	for _, event := range eventsOf(object) {
		switch event {
		case "test", "test-success": // the last is Helm 2's name
		case "pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-rollback", "post-rollback", "pre-delete", "post-delete":
			onlyTests = false
		default:
			return true
		}
	}
	return onlyTests
}

// RunsOn reports whether an object is a hook that runs before or after an "install" or an "upgrade".
func RunsOn(object values.Map, action string) bool {
	events := eventsOf(object)
	return slices.Contains(events, "pre-"+action) || slices.Contains(events, "post-"+action)
}

func eventsOf(object values.Map) []string {
	annotation, _ := values.Get(object, values.Keys("metadata", "annotations", "helm.sh/hook"))
	events, _ := annotation.(string)
	return strings.FieldsFunc(strings.ToLower(events), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}
