package flux

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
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
func referencedObject(r resource.Reader, owner resource.Object, reference *values.Node, namespace string) (o resource.Object, key string, unread *values.Cause) {
	found := r.Find(owner.String(reference, "kind"), tool.RawText(reference.Child("name")), namespace)
	switch {
	case len(found) == 0:
		return o, "", missingObject
	case len(found) > 1:
		return o, "", severalObjects
	}
	key = tool.RawText(reference.Child("valuesKey"))
	return found[0], cmp.Or(key, "values.yaml"), owner.WhyUnknown(key)
}

// whyNoData returns why the text under a key of an object cannot be read.
func whyNoData(o resource.Object) *values.Cause {
	if tool.IsEncrypted(o.Node) {
		return tool.SOPS
	}
	return missingKey
}

func valuesFrom(r resource.Reader, owner resource.Object, reference *values.Node, namespace string) []*release.Layer {
	at, name := owner.Span(cmp.Or(reference.Child("name"), reference)), owner.Label("valuesFrom")
	o, key, unread := referencedObject(r, owner, reference, namespace)
	switch {
	case unread == missingObject && tool.IsTrue(reference, "optional"):
		return []*release.Layer{release.OpaqueLayer(at, name)}
	case unread != nil:
		return []*release.Layer{release.UnreadLayer(at, name, unread)}
	}
	var layer *release.Layer
	files := o.GeneratorFiles()
	if i := slices.IndexFunc(files, func(f resource.GeneratorFile) bool { return f.Key == key }); i >= 0 {
		layer = r.Load(files[i].ValuesFile)
	} else if text := data(o, key); text != nil {
		layer = tool.ParseDoc(o.Mask(text), o.Dialect).Layer(o.Label(o.Kind + " " + o.Name))
	} else {
		return []*release.Layer{release.UnreadLayer(at, name, whyNoData(o))}
	}
	layer.Sensitive = layer.Sensitive || o.Kind == "Secret"
	if tool.IsEncrypted(o.Node) {
		layer.Editor = nil
	}
	if r.IsPatched(o) {
		return []*release.Layer{layer, release.UnreadLayer(at, name, tool.Patch)}
	}
	return []*release.Layer{layer}
}

// data returns the text that a ConfigMap or Secret holds under a key, or nil if that cannot be read.
func data(o resource.Object, key string) *embedded.Text {
	if o.Generated {
		for _, literal := range tool.Items(o.Node, "literals") {
			if text := o.Text.Scalar(literal); strings.HasPrefix(text.String(), key+"=") {
				return text.Slice(source.Range{Start: len(key) + 1, End: len(text.Bytes)})
			}
		}
		return nil
	}
	n := cmp.Or(o.At("stringData", key), o.At("data", key))
	if !tool.Is(n, values.String) || strings.HasPrefix(n.Text, "ENC[") {
		return nil
	}
	if o.Kind != "Secret" || n.Parent.Step != "data" {
		return o.Text.Scalar(n)
	}
	decoded, err := base64.StdEncoding.DecodeString(n.Value.(string))
	if err != nil {
		return nil
	}
	return o.Text.Value(string(decoded), n.Range)
}

// targetPath returns the entry of a reference that sets one value. Its findings go on the path:
//
//	valuesFrom:
//	  - {kind: Secret, name: db, valuesKey: password, targetPath: auth.password}
func targetPath(r resource.Reader, owner resource.Object, reference *values.Node, s resource.Stack, namespace string) setflag.Entry {
	target := reference.Child("targetPath")
	e := setflag.Entry{
		Label: owner.Label("valuesFrom"), At: owner.Span(target), Route: release.Set,
		Sensitive: owner.String(reference, "kind") == "Secret",
		Rewrite: func(to setflag.Rewrite) (source.Edits, error) {
			if to.Name == nil || to.Value != nil {
				return nil, release.ErrNotEditable
			}
			return owner.Edits(reference, values.SetTo(values.Keys("targetPath"), *to.Name))
		},
	}
	if owner.String(target) == "" {
		e.Cause = owner.WhyUnknown(target.Text)
		return e
	}
	e.Name = owner.Text.Scalar(target)
	o, key, unread := referencedObject(r, owner, reference, namespace)
	// Which of the two wins differs between versions of Flux.
	alsoInValues := slices.ContainsFunc(s, func(o resource.Object) bool { return o.At("spec", "values").Find(values.ParsePath(target.Text)) != nil })
	var text string
	switch {
	case unread != nil:
		e.Cause = unread
	case alsoInValues:
		e.Cause = setTwice
	case r.IsPatched(o):
		e.Cause = tool.Patch
	case data(o, key) == nil:
		e.Cause = whyNoData(o)
	default:
		text = data(o, key).String()
		e.Cause = o.WhyUnknown(text)
	}
	if e.Cause != nil {
		return e
	}
	switch {
	case tool.IsTrue(reference, "literal"):
		e.Route, text = release.SetString, setflag.Escape(text)
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]):
		e.Route, text = release.SetString, strings.Trim(text, `"'`)
	}
	e.Value = owner.Text.Value(text, target.Range)
	return e
}
