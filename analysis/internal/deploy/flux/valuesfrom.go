package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/cluster"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	severalObjects = &values.Cause{Name: "ConfigMap or Secret that several files declare", Cure: "list the right one in the release's kustomization"}
	setTwice       = &values.Cause{Name: "key that both targetPath and values set", Cure: "remove one of the two"}
)

// referencedObject returns the one ConfigMap or Secret that a reference names and the key in it, or else why there is none.
func (s scope) referencedObject(o cluster.Object, reference values.Path) (holder cluster.Object, key string, unread *values.Cause) {
	found := s.Referenced(o, reference)
	switch {
	case len(found) == 0:
		s.reportUnreachable(o, reference)
		return holder, "", cluster.MissingObject
	case len(found) > 1:
		return holder, "", severalObjects
	}
	written := o.Resolve(reference.Child("valuesKey"))
	holder, key = found[0], cmp.Or(written.Text, "values.yaml")
	if written.Cause != nil || isOptional(o, reference) || !lacksKey(holder, key) {
		return holder, key, written.Cause
	}
	named, problem := reference.Child("valuesKey"), "has no key of that name"
	if written.Text == "" {
		named, problem = reference.Child("name"), "has no key values.yaml, which Flux reads unless valuesKey names another"
	}
	s.ReportMissing(o.Span(named), fmt.Sprintf("this %s %s, so the release cannot be installed", holder.Kind(), problem), tool.Misspelt(key, holder.Keys()))
	return holder, key, nil
}

func isOptional(o cluster.Object, reference values.Path) bool {
	return o.Field(reference.Child("optional")...) == "true"
}

// replicated matches the annotations by which common controllers copy an object to other namespaces.
var replicated = lazyregexp.New(`reflect|replicat|kubed|sync`)

// reportUnreachable reports a reference that names no object, where the repository shows which one was meant.
func (s scope) reportUnreachable(o cluster.Object, reference values.Path) {
	ref, named := o.Reference(reference), o.Span(reference.Child("name"))
	if len(o.Hidden(named)) > 0 || o.Field(reference.Child("name")...) == "" {
		return
	}
	report := func(severity finding.Severity, format string) {
		s.Report(finding.Finding{Code: finding.MissingFile, Severity: severity, Span: named, Message: fmt.Sprintf(format, ref.Kind)})
	}
	if s.IsRenamed(ref) {
		severity := finding.Error
		if isOptional(o, reference) {
			severity = finding.Warning
		}
		report(severity, "Kustomize gives this %s another name and leaves this reference as it is, so Flux will not find it: "+
			"add a nameReference for valuesFrom under configurations")
		return
	}
	target := o.Field("spec", "targetNamespace")
	if target == "" || ref.Namespace == "" {
		return
	}
	for _, other := range s.Named(tool.Ref{Key: ref.Key, Namespace: target}) {
		if other.Namespace() == target && !replicated.MatchString(fmt.Sprint(other.Raw(at("metadata", "annotations")))) {
			report(finding.Warning, "this %s is in the targetNamespace, but Flux looks for it in the namespace of the HelmRelease itself: move it there")
		}
	}
}

// lacksKey reports whether an object is certain not to have a key. An empty one may be filled by a controller.
func lacksKey(o cluster.Object, key string) bool {
	keys := o.Keys()
	mayBeKey := func(other string) bool {
		return other == key || strings.Contains(other, "${") || embedded.HasHole(other)
	}
	if len(keys) == 0 || slices.ContainsFunc(keys, mayBeKey) {
		return false
	}
	mayHaveMore := !o.IsBuilt && (o.Base().At("envs") != nil || o.Base().At("behavior") != nil)
	return !mayHaveMore && len(o.Hidden(source.Span{})) == 0
}

func (s scope) valuesFrom(o cluster.Object, reference values.Path) []*release.Layer {
	named, name := o.Span(reference.Child("name")), o.Origin(reference).Label("valuesFrom")
	holder, key, unread := s.referencedObject(o, reference)
	switch {
	case unread == cluster.MissingObject && isOptional(o, reference):
		return []*release.Layer{release.OpaqueLayer(named, name)}
	case unread != nil:
		return []*release.Layer{release.UnreadLayer(named, name, unread)}
	}
	return append([]*release.Layer{s.EntryLayer(holder, key, named)}, holder.Hidden(named)...)
}

// targetPath returns the entry of a reference that sets one value. Its findings go on the path:
//
//	valuesFrom:
//	  - {kind: Secret, name: db, valuesKey: password, targetPath: auth.password}
func (s scope) targetPath(o cluster.Object, reference values.Path) setflag.Entry {
	path := reference.Child("targetPath")
	target, owner := o.Resolve(path), o.Origin(path)
	isAsWritten := owner.Node.Step == "targetPath" && owner.Node.Text == target.Text
	e := setflag.Entry{
		Label: owner.Label("valuesFrom"), At: o.Span(path), Route: release.Set,
		Sensitive: o.Field(reference.Child("kind")...) == "Secret",
		Rewrite: func(to setflag.Rewrite) (source.Edits, error) {
			if to.Name == nil || to.Value != nil || !isAsWritten {
				return nil, release.ErrNotEditable
			}
			return owner.Edits(owner.Node.Parent, values.SetTo(values.Keys("targetPath"), *to.Name))
		},
	}
	if target.Text == "" {
		e.Cause = target.Cause
		return e
	}
	if e.Name = owner.Text.Scalar(owner.Node); !isAsWritten {
		e.Name = owner.Text.Value(target.Text, owner.Node.Range)
	}
	holder, key, unread := s.referencedObject(o, reference)
	// Which of the two wins differs between versions of Flux.
	_, alsoInValues := values.Get(o.Raw(at("spec", "values")), values.ParsePath(target.Text))
	var text string
	switch {
	case unread != nil:
		e.Cause = unread
	case alsoInValues:
		e.Cause = setTwice
	case len(holder.Hidden(e.At)) > 0:
		e.Cause = holder.Hidden(e.At)[0].Gaps[0].Cause
	default:
		data := holder.EntryText(key)
		text, e.Cause, e.Sensitive = data.Text, data.Cause, e.Sensitive || data.IsSecret
	}
	if e.Cause != nil {
		return e
	}
	switch {
	case o.Field(reference.Child("literal")...) == "true":
		e.Route, text = release.SetString, setflag.Escape(text)
	case len(text) > 1 && strings.ContainsAny(text[:1], `"'`) && strings.HasSuffix(text, text[:1]):
		e.Route, text = release.SetString, strings.Trim(text, `"'`)
	}
	e.Value = owner.Text.Value(text, owner.Node.Range)
	return e
}
