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

// referencedObject returns the one ConfigMap or Secret that a reference names, and the key in it.
func referencedObject(r resource.Reader, owner resource.Object, reference *values.Node, namespace string) (o resource.Object, key string, ok bool) {
	key, known := owner.Lookup(reference, "valuesKey")
	found := r.Find(owner.String(reference, "kind"), resource.RawText(reference.Child("name")), namespace)
	if len(found) != 1 || !known {
		return resource.Object{}, "", false
	}
	return found[0], cmp.Or(key, "values.yaml"), true
}

func valuesFrom(r resource.Reader, owner resource.Object, reference *values.Node, namespace string) []*release.Layer {
	opaque := release.OpaqueLayer(owner.Span(cmp.Or(reference.Child("name"), reference)), owner.Label("valuesFrom"))
	o, key, ok := referencedObject(r, owner, reference, namespace)
	if !ok {
		return []*release.Layer{opaque}
	}
	var layer *release.Layer
	files := o.GeneratorFiles()
	if i := slices.IndexFunc(files, func(f resource.GeneratorFile) bool { return f.Key == key }); i >= 0 {
		layer = r.Load(files[i].ValuesFile)
	} else if text := data(o, key); text != nil {
		layer = tool.ParseDoc(o.Mask(text), o.Dialect).Layer(o.Label(o.Kind + " " + o.Name))
	} else {
		return []*release.Layer{opaque}
	}
	layer.Sensitive = layer.Sensitive || o.Kind == "Secret"
	if tool.IsEncrypted(o.Node) {
		layer.Editor = nil
	}
	if r.IsPatched(o) {
		return []*release.Layer{layer, opaque}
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
		return e
	}
	e.Name = owner.Text.Scalar(target)
	o, key, ok := referencedObject(r, owner, reference, namespace)
	// Which of the two wins differs between versions of Flux.
	alsoInValues := slices.ContainsFunc(s, func(o resource.Object) bool { return o.At("spec", "values").Find(values.ParsePath(target.Text)) != nil })
	if !ok || alsoInValues || r.IsPatched(o) {
		return e
	}
	data := data(o, key)
	if data == nil || o.IsUnknown(data.String()) {
		return e
	}
	text := data.String()
	switch {
	case tool.IsTrue(reference, "literal"):
		e.Route, text = release.SetString, setflag.Escape(text)
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]):
		e.Route, text = release.SetString, strings.Trim(text, `"'`)
	}
	e.Value = owner.Text.Value(text, target.Range)
	return e
}
