package flux

import (
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	missingObject  = &values.Cause{Name: "ConfigMap or Secret that is not in the repository", Cure: "give --root a folder that holds it too"}
	severalObjects = &values.Cause{Name: "ConfigMap or Secret that differs by overlay", Cure: "check the output of kustomize build"}
	missingKey     = &values.Cause{Name: "key that its ConfigMap or Secret does not show", Cure: "add the key, or correct valuesKey"}
	setTwice       = &values.Cause{Name: "key that both targetPath and values set", Cure: "remove one of the two"}
)

// referencedObject returns the one ConfigMap or Secret that a reference names and the key in it, or else why there is none.
func (s scope) referencedObject(o object, reference values.Path) (holder object, key string, unread *values.Cause) {
	found := s.find(referenceAt(o, reference))
	switch {
	case len(found) == 0:
		return holder, "", missingObject
	case len(found) > 1:
		return holder, "", severalObjects
	}
	written := o.resolve(reference.Child("valuesKey"))
	holder, key = found[0], cmp.Or(written.text, "values.yaml")
	if written.cause == nil && o.field(reference.Child("optional")...) != "true" && s.lacksKey(holder, key) {
		named := reference.Child("name")
		if written.text != "" {
			named = reference.Child("valuesKey")
		}
		message := "this " + holder.kind() + " has no key of that name, so the release cannot be installed"
		if written.text == "" {
			message = "this " + holder.kind() + " has no key values.yaml, which Flux reads unless valuesKey names another, so the release cannot be installed"
		}
		s.ReportMissing(o.Span(named), message, tool.Misspelt(key, holder.Keys()))
	}
	return holder, key, written.cause
}

// lacksKey reports whether an object is certain not to have a key. An empty one may be filled by a controller.
func (s scope) lacksKey(o object, key string) bool {
	keys := o.Keys()
	mayBeKey := func(other string) bool {
		return other == key || strings.Contains(other, "${") || embedded.HasHole(other)
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, mayBeKey) {
		return false
	}
	readsEnvFiles := !o.IsBuilt && o.Base().At("envs") != nil
	return !readsEnvFiles && !s.isPatched(o) && len(o.Hidden(source.Span{})) == 0
}

// whyNoData returns why the text under a key of an object cannot be read.
func (o object) whyNoData() *values.Cause {
	if o.isEncrypted() {
		return tool.SOPS
	}
	return missingKey
}

func (s scope) valuesFrom(o object, reference values.Path) []*release.Layer {
	named, name := o.Span(reference.Child("name")), o.Origin(reference).Label("valuesFrom")
	holder, key, unread := s.referencedObject(o, reference)
	switch {
	case unread == missingObject && o.field(reference.Child("optional")...) == "true":
		return []*release.Layer{release.OpaqueLayer(named, name)}
	case unread != nil:
		return []*release.Layer{release.UnreadLayer(named, name, unread)}
	}
	var layer *release.Layer
	made := substitutions{}
	fill := func(text *embedded.Text) *embedded.Text {
		return holder.dialect().Mask(holder.variables.fill(text, made))
	}
	switch e := holder.Entry(key); {
	case e.File != nil:
		file := *e.File
		if file.Dialect = holder.dialect(); e.Text != nil && holder.variables.applyTo(e.Text.String()) {
			file.Template = fill
		}
		layer = s.Load(file)
	case e.Text != nil:
		layer = tool.ParseDoc(fill(e.Text), holder.dialect()).Layer(e.Holder.Label(holder.kind() + " " + holder.Base().Name))
	default:
		return []*release.Layer{release.UnreadLayer(named, name, holder.whyNoData())}
	}
	substitute(s.Reader, layer, nil, made)
	layer.Sensitive = layer.Sensitive || holder.kind() == "Secret"
	if holder.isEncrypted() {
		layer.Editor = nil
	}
	if s.isPatched(holder) {
		return []*release.Layer{layer, release.UnreadLayer(named, name, tool.Patch)}
	}
	return []*release.Layer{layer}
}

// targetPath returns the entry of a reference that sets one value. Its findings go on the path:
//
//	valuesFrom:
//	  - {kind: Secret, name: db, valuesKey: password, targetPath: auth.password}
func (s scope) targetPath(o object, reference values.Path) setflag.Entry {
	path := reference.Child("targetPath")
	target, owner := o.resolve(path), o.Origin(path)
	isAsWritten := owner.Node.Step == "targetPath" && owner.Node.Text == target.text
	e := setflag.Entry{
		Label: owner.Label("valuesFrom"), At: o.Span(path), Route: release.Set,
		Sensitive: o.field(reference.Child("kind")...) == "Secret",
		Rewrite: func(to setflag.Rewrite) (source.Edits, error) {
			if to.Name == nil || to.Value != nil || !isAsWritten {
				return nil, release.ErrNotEditable
			}
			return owner.Edits(owner.Node.Parent, values.SetTo(values.Keys("targetPath"), *to.Name))
		},
	}
	if target.text == "" {
		e.Cause = target.cause
		return e
	}
	if e.Name = owner.Text.Scalar(owner.Node); !isAsWritten {
		e.Name = owner.Text.Value(target.text, owner.Node.Range)
	}
	holder, key, unread := s.referencedObject(o, reference)
	// Which of the two wins differs between versions of Flux.
	_, alsoInValues := values.Get(o.raw(at("spec", "values")), values.ParsePath(target.text))
	var text string
	switch {
	case unread != nil:
		e.Cause = unread
	case alsoInValues:
		e.Cause = setTwice
	case s.isPatched(holder):
		e.Cause = tool.Patch
	default:
		data := holder.entryText(key)
		text, e.Cause, e.Sensitive = data.text, data.cause, e.Sensitive || data.isSecret
	}
	if e.Cause != nil {
		return e
	}
	switch {
	case o.field(reference.Child("literal")...) == "true":
		e.Route, text = release.SetString, setflag.Escape(text)
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]):
		e.Route, text = release.SetString, strings.Trim(text, `"'`)
	}
	e.Value = owner.Text.Value(text, owner.Node.Range)
	return e
}
