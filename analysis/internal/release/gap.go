package release

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Gap is something that goes unchecked, as it cannot be worked out or is not followed.
type Gap struct {
	source.Span
	*values.Cause // never nil
	// Path is that of the unknown value, if the gap is one.
	Path values.Path
}

// SyntaxError is why a value is unknown if the YAML reader could not recover it.
var SyntaxError = &values.Cause{Name: "syntax error", Cure: "correct it"}

// Gaps lists all that goes unchecked in the release: what is not followed, what
// its layers hide, and each unknown value that may reach the chart.
func (r *Release) Gaps(helm Helm) []Gap {
	gaps := slices.Clone(r.Unfollowed)
	merged := r.Values(helm)
	for _, l := range r.Layers {
		gaps = append(gaps, l.Gaps...)
		for _, root := range l.roots(helm) {
			for n := range root.All() {
				if n.IsUnknown() && !isOverridden(merged, n.Path()) {
					gaps = append(gaps, Gap{Span: n.Span(), Cause: cmp.Or(n.Cause, SyntaxError), Path: n.Path()})
				}
			}
		}
	}
	return gaps
}

// isOverridden reports whether a higher layer leaves nothing of an unknown value. A map may be merged with it.
func isOverridden(merged values.Map, path values.Path) bool {
	value, found := values.Get(merged, path)
	_, isMap := value.(values.Map)
	return !found || (!isMap && !values.IsUnknown(value))
}

// UnreadLayer returns an opaque layer that stands for values which cannot be read, for the given cause.
func UnreadLayer(at source.Span, name string, cause *values.Cause) *Layer {
	l := OpaqueLayer(at, name)
	l.Hides(at, cause)
	return l
}

// Hides records, while the layer is built, that the text at a place may set keys that cannot be seen.
func (l *Layer) Hides(at source.Span, cause *values.Cause) {
	l.Opaque, l.Gaps = true, append(l.Gaps, Gap{Span: at, Cause: cause})
}
