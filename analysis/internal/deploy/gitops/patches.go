package gitops

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/host"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Patches are not applied: which overlays meet which bases is for the cluster
// to say. An object that some patch aims at counts as incomplete instead.

const wildcard = "*"

func patchKey(kind, name string) host.Key { return host.Key{Kind: "patch", Name: kind + "/" + name} }

func patchFileKey(path string) host.Key { return host.Key{Kind: "patch file", Name: path} }

// touchesValues matches the text of a patch that may change a release's values or chart.
var touchesValues = regexp.MustCompile(`(?i)values|chart|parameters|\bhelm[:/]|/source|data\b|/spec\s`)

// offerRelease offers a whole object as a base for patches, and a partial one as a patch.
func (r reader) offerRelease(o object, partial bool) {
	if partial {
		r.Offer(patchKey(o.kind, o.name), o.namespace)
	} else {
		r.Offer(o.key(), o.namespace)
	}
}

// offerPatches offers what the patches and replacements of a kustomization aim at.
func (r reader) offerPatches(doc *host.Doc, kustomization *values.Node) {
	for _, list := range []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements"} {
		for _, item := range host.Items(kustomization, list) {
			patch := r.patchOf(doc, item)
			switch {
			case list == "replacements" && patch != nil:
				r.offerSelected(patch, patch.Root())
			case list == "replacements":
				r.offerSelected(doc, item)
			case patch != nil && !touchesValues.Match(patch.Text.Bytes):
			case item.Child("target") != nil:
				r.offerTarget(doc, item.Child("target"))
			case patch != nil:
				for _, o := range objectsIn(patch) {
					r.Offer(patchKey(o.kind, o.name), "")
				}
			}
		}
	}
}

// patchOf returns the text of a patch, which is inline or in a file, or nil.
func (r reader) patchOf(doc *host.Doc, item *values.Node) *host.Doc {
	if inline := cmp.Or(item.Child("patch"), item); host.Is(inline, values.String) && (inline != item || strings.Contains(written(item), "\n")) {
		return doc.Embedded(inline)
	}
	name := doc.String(cmp.Or(item.Child("path"), item))
	if name == "" {
		return nil
	}
	path := release.Resolve(r.Dir(), name)
	r.Consult(path)
	r.Offer(patchFileKey(path), "")
	text, err := r.Read(path)
	if err != nil {
		return nil
	}
	return r.parse(path, text)
}

func (r reader) offerSelected(doc *host.Doc, replacements *values.Node) {
	for n := range replacements.All() {
		if n.Step == "select" {
			r.offerTarget(doc, n)
		}
	}
}

func (r reader) offerTarget(doc *host.Doc, target *values.Node) {
	// Kustomize reads both as regular expressions.
	exact := func(field string) string {
		text := doc.String(target, field)
		if text == "" || strings.ContainsAny(text, `*+?|()[]^$\`) {
			return wildcard
		}
		return text
	}
	r.Offer(patchKey(exact("kind"), exact("name")), "")
}

// isPatched reports whether a patch may change the object.
func (r reader) isPatched(o object) bool {
	keys := []host.Key{patchKey(o.kind, o.name), patchKey(o.kind, wildcard), patchKey(wildcard, o.name), patchKey(wildcard, wildcard)}
	return slices.ContainsFunc(keys, r.IsOffered)
}

// stack is an object, or a base with a patch on top.
type stack []object

// stackOf puts a patch on its base, if there is just one. It reports whether o is a patch.
func (r reader) stackOf(o object, partial bool) (stack, bool) {
	if !partial && !r.IsOffered(patchFileKey(r.Path)) {
		return stack{o}, false
	}
	o.Doc = o.With(host.Dialect{Placeholder: placeholder, Patch: true})
	bases := slices.DeleteFunc(r.find(o.kind, o.name, o.namespace), func(base object) bool {
		return base.Text.File == o.Text.File
	})
	if len(bases) != 1 {
		return stack{o}, true
	}
	return stack{bases[0], o}, true
}

// holder returns the topmost object that has the given keys, or else the topmost one.
func (s stack) holder(keys ...string) object {
	for _, o := range slices.Backward(s) {
		if o.at(keys...) != nil {
			return o
		}
	}
	return s[len(s)-1]
}

func (s stack) lookup(keys ...string) (string, bool) {
	o := s.holder(keys...)
	return o.Lookup(o.node, keys...)
}

func (s stack) text(keys ...string) string { return s.holder(keys...).text(keys...) }
