package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// ReleasesKey is offered by each file that declares or patches releases, under its path.
func ReleasesKey(path string) tool.Key { return tool.Key{Kind: "releases", Name: path} }

// PatchFileKey is offered by each kustomization that lists the file at path as a patch.
func PatchFileKey(path string) tool.Key { return tool.Key{Kind: "patch file", Name: path} }

// OfferRelease records an object that makes releases. One that is not partial can be the base of a patch.
func (r Reader) OfferRelease(o Object, partial bool) {
	r.Offer(ReleasesKey(r.Path), "")
	if !partial {
		r.Offer(o.Key(), o.Namespace)
	}
}

// InlinePatch returns the string of an entry that holds its patch itself, and otherwise nil.
func InlinePatch(item *values.Node) *values.Node {
	// An item of patchesStrategicMerge is a string: a file's name, or a patch of several lines.
	inline := cmp.Or(item.Child("patch"), item)
	isFileName := inline == item && !strings.Contains(item.Text, "\n")
	if tool.Is(inline, values.String) && !isFileName {
		return inline
	}
	return nil
}

// StackOf is for an object that no build uses. It reports whether that is a patch, such as one that is
// not listed yet, and puts a patch on its base if there is just one.
func (r Reader) StackOf(o Object, partial bool) (Stack, bool) {
	isListed := r.IsOffered(PatchFileKey(r.Path))
	if !partial && !isListed {
		return Stack{o}, false
	}
	whole := o
	o.Doc = o.With(tool.Dialect{Placeholders: Dialect.Placeholders, Patch: true})
	bases := slices.DeleteFunc(r.Find(o.Kind, o.Name, o.Namespace), func(base Object) bool {
		return base.Text.File == o.Text.File
	})
	switch {
	case len(bases) == 1:
		return Stack{bases[0], o}, true
	case isListed || r.IsOffered(o.Key()):
		return Stack{o}, true
	}
	return Stack{whole}, false // Nothing shows it to be a patch, so it is merely incomplete.
}
