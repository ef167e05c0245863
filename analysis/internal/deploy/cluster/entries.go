package cluster

import (
	"cmp"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	// MissingObject is the cause for a reference that names no object of the workspace.
	MissingObject = &values.Cause{Name: "ConfigMap or Secret that is not in the repository", Cure: "if a file declares it, give --root a folder that holds that too"}
	missingKey    = &values.Cause{Name: "key that its ConfigMap or Secret does not show", Cure: "add the key, or correct valuesKey"}
)

// whyNoData returns why the text under a key of an object cannot be read.
func (o Object) whyNoData() *values.Cause {
	if o.isEncrypted() {
		return tool.SOPS
	}
	return missingKey
}

// EntryText returns the text that a ConfigMap or Secret holds under a key.
func (o Object) EntryText(key string) Scalar {
	e := o.Entry(key)
	if e.Text == nil {
		return Scalar{Cause: o.whyNoData()}
	}
	made := substitutions{}
	filled := o.variables.fill(e.Text, made)
	v := Scalar{Text: filled.String(), at: e.Text.Span(source.Range{End: len(e.Text.Bytes)}), IsSecret: o.Kind() == "Secret"}
	v.Cause = cmp.Or(filled.CauseIn(v.Text), o.dialectOf(e.Holder.Doc).WhyUnknown(v.Text), tool.WhyUnreadable(e.Text.Bytes))
	for _, s := range made {
		v.IsSecret = v.IsSecret || s.IsSecret
	}
	if strings.HasPrefix(v.Text, "ENC[") {
		v.Cause = tool.SOPS
	}
	switch {
	case len(made) > 0 || o.isEncrypted():
	case e.Holder.Generated:
		v.rewrite = func(text string) (source.Edits, error) {
			return e.Text.Edits(source.Edit{Range: source.Range{End: len(e.Text.Bytes)}, Text: text})
		}
	case e.Holder.Node.Value == v.Text: // and not its base64
		v.rewrite = rewriter(e.Holder)
	}
	return v
}

// EntryLayer returns the values that a ConfigMap or Secret holds under a key. named is where a release refers to it.
func (s Scope) EntryLayer(o Object, key string, named source.Span) (layer *release.Layer) {
	made := substitutions{}
	fill := func(text *embedded.Text) *embedded.Text { return o.dialect().Mask(o.variables.fill(text, made)) }
	switch e := o.Entry(key); {
	case e.File != nil:
		file := *e.File
		if file.Dialect = o.dialect(); e.Text != nil && o.variables.applyTo(e.Text.String()) {
			file.Template = fill
		}
		layer = s.Load(file)
	case e.Text != nil:
		layer = tool.ParseDoc(fill(e.Text), o.dialect()).Layer(e.Holder.Label(o.Kind() + " " + o.Base().Name))
	default:
		return release.UnreadLayer(named, s.Label("valuesFrom"), o.whyNoData())
	}
	s.substitute(layer, nil, made)
	layer.Sensitive = layer.Sensitive || o.Kind() == "Secret"
	if o.isEncrypted() {
		layer.Editor = nil
	}
	return layer
}
