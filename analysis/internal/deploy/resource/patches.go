package resource

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Package overlay applies patches to the objects of Flux. Any other object, and one
// that no kustomization builds, counts as incomplete if some patch targets it.

const wildcard = "*"

func patchKey(kind, name string) tool.Key { return tool.Key{Kind: "patch", Name: kind + "/" + name} }

func patchFileKey(path string) tool.Key { return tool.Key{Kind: "patch file", Name: path} }

// touchesValues matches the text of a patch that may change a release's values or chart.
var touchesValues = regexp.MustCompile(`(?i)values|chart|parameters|\bhelm[:/]|/source|data\b|/spec\s`)

// OfferRelease offers a whole object as a base for patches, and a partial one as a patch.
func (r Reader) OfferRelease(o Object, partial bool) {
	if partial {
		r.Offer(patchKey(o.Kind, o.Name), o.Namespace)
	} else {
		r.Offer(o.Key(), o.Namespace)
	}
}

// OfferPatch records that the file changes the objects of a kind and name, in any namespace.
func (r Reader) OfferPatch(kind, name string) { r.Offer(patchKey(kind, name), "") }

// OfferPatches offers the targets of the patches and replacements of a kustomization.
func (r Reader) OfferPatches(doc *tool.Doc, kustomization *values.Node) {
	for _, list := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		for _, item := range tool.Items(kustomization, list) {
			patch := r.patchOf(doc, item)
			switch {
			case list == "replacements" && patch != nil:
				r.offerSelected(patch, patch.Root())
			case list == "replacements":
				r.offerSelected(doc, item)
			case patch != nil && !touchesValues.Match(patch.Text.Bytes): // It is about labels or the like.
			case item.Child("target") != nil:
				r.offerTarget(doc, item.Child("target"))
			case patch != nil:
				for _, o := range Objects(patch) {
					r.OfferPatch(o.Kind, o.Name)
				}
			}
		}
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

// patchOf returns the text of a patch, which is inline or in a file, or nil.
func (r Reader) patchOf(doc *tool.Doc, item *values.Node) *tool.Doc {
	if inline := InlinePatch(item); inline != nil {
		return doc.Embedded(inline)
	}
	name := doc.String(cmp.Or(item.Child("path"), item))
	if name == "" {
		return nil
	}
	path := release.Resolve(r.Dir(), name)
	r.DependOn(path)
	r.Offer(patchFileKey(path), "")
	r.Offer(ListedKey(path), "")
	text, err := r.Read(path)
	if err != nil {
		return nil
	}
	return r.ParseManifest(path, text)
}

func (r Reader) offerSelected(doc *tool.Doc, replacements *values.Node) {
	for n := range replacements.All() {
		if n.Step == "select" {
			r.offerTarget(doc, n)
		}
	}
}

func (r Reader) offerTarget(doc *tool.Doc, target *values.Node) {
	// Kustomize reads both as regular expressions.
	exact := func(field string) string {
		text := doc.String(target, field)
		if text == "" || strings.ContainsAny(text, `*+?|()[]^$\`) {
			return wildcard
		}
		return text
	}
	r.OfferPatch(exact("kind"), exact("name"))
}

// IsPatched reports whether a patch may change the object.
func (r Reader) IsPatched(o Object) bool {
	keys := []tool.Key{patchKey(o.Kind, o.Name), patchKey(o.Kind, wildcard), patchKey(wildcard, o.Name), patchKey(wildcard, wildcard)}
	offered := slices.DeleteFunc(keys, func(key tool.Key) bool { return !r.IsOffered(key) }) // This records the need for each.
	return len(offered) > 0
}
