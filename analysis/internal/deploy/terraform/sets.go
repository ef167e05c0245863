package terraform

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func (r resource) readSets(rel *release.Release) {
	for _, kind := range setKinds {
		r.reportSetSyntax(kind)
	}
	all, writeOnly := slices.Concat(r.sets[plainSet], r.sets[listSet], r.sets[sensitiveSet]), r.sets[writeOnlySet]
	if r.block.Type == "data" { // It has no revision, and applies set_wo like the others.
		all, writeOnly = append(all, writeOnly...), nil
	}
	setflag.Append(r.Reader, rel, r.entries(all), func(remove []int, changes []values.Change) (source.Edits, error) {
		removed := make([]assignment, len(remove))
		for i, index := range remove {
			removed[i] = all[index]
		}
		return r.moveToValues(removed, changes)
	})
	if len(writeOnly) > 0 && !r.sendsWriteOnly() {
		// The missing revision is reported once, and the entries count as unknown.
		writeOnly = []assignment{{kind: writeOnlySet, hidden: unknown(r.attributeSpan(writeOnlySet), unknownExpression)}}
	}
	setflag.AppendMerged(r.Reader, rel, r.entries(writeOnly))
}

func (r resource) attributeSpan(name string) source.Span {
	return spanOf(r.block.Body.Attributes[name].NameRange)
}

func (r resource) entries(all []assignment) []setflag.Entry {
	type entryName struct{ kind, name string }
	entries, byName := make([]setflag.Entry, len(all)), map[entryName][]int{}
	for i, a := range all {
		if entries[i] = r.entry(a); r.isUnordered(a) && entries[i].Name != nil && entries[i].Value != nil {
			key := entryName{a.kind, entries[i].Name.String()}
			byName[key] = append(byName[key], i)
		}
	}
	for _, same := range byName {
		if slices.ContainsFunc(same, func(i int) bool { return entries[i].Value.String() != entries[same[0]].Value.String() }) {
			for _, i := range same {
				entries[i].Value, entries[i].Cause = nil, unorderedEntries
			}
		}
	}
	return entries
}

// isUnordered reports an entry that the provider keeps in a set, so that nothing says which of two with one name wins.
func (r resource) isUnordered(a assignment) bool {
	isTemplate := r.block.Type == "data"
	takesOneValue := a.kind == plainSet || a.kind == sensitiveSet
	return takesOneValue && (a.isBlock || isTemplate)
}

var routes = map[string]release.Route{"": release.Set, "auto": release.Set, "string": release.SetString, "literal": release.File}

func (r resource) entry(a assignment) setflag.Entry {
	e := setflag.Entry{Label: r.label(a.kind), At: spanOf(r.block.DefRange()), Route: release.Set, Sensitive: isSensitive(a.kind)}
	switch {
	case a.hidden != nil:
		e.At, e.Cause = a.hidden.at, a.hidden.cause
		return e
	case a.name == nil:
		e.Cause = tool.WrongShape
		return e
	}
	e.Label, e.At, e.Name = a.kind+" in "+filepath.Base(a.name.at.File), a.name.at, r.textOf(a.name)
	e.Rewrite = func(to setflag.Rewrite) (source.Edits, error) { return r.rewrite(a, e.Route, to) }
	route, isValid := r.routeOf(a)
	if a.value == nil {
		e.Cause = cmp.Or(a.name.cause, tool.WrongShape)
		return e
	}
	e.At, e.Sensitive = a.value.at, e.Sensitive || a.value.secret
	if e.Cause = cmp.Or(a.value.cause, tool.WrongShape); e.Name == nil {
		e.Cause = cmp.Or(a.name.cause, tool.WrongShape)
	}
	use := a.member("value")
	if use != nil && use != a.value.expr {
		e.TypedAt = spanOf(use.Range())
	}
	switch {
	case !isValid:
		e.Cause = cmp.Or(a.mode.cause, tool.WrongShape)
	case a.kind == listSet:
		r.join(&e, a.value)
	case a.value.IsNull():
		e.Route, e.Value = route, r.files[e.At.File].Value("", e.At.Range)
	default:
		e.Route, e.Value = route, r.textOf(a.value)
	}
	if use != nil && a.kind != listSet {
		e.EscapeCommas = func() (source.Edits, error) {
			return r.fileOf(use).editBlocks(replace(use.Range(), `replace(`+r.source(use)+`, ",", "\\,")`))
		}
	}
	return e
}

// routeOf returns the route that an entry's type stands for, and reports a type that the provider refuses.
func (r resource) routeOf(a assignment) (release.Route, bool) {
	if a.mode == nil || a.mode.IsNull() {
		return release.Set, true
	}
	mode, known := text(a.mode.Value)
	route, isValid := routes[mode]
	isRefused := !isValid || (route == release.File && r.refusesLiteral(a.kind))
	if known && isRefused {
		r.reportMode(a, mode)
		return route, false
	}
	return route, known
}

// refusesLiteral reports whether the provider lacks the literal type for a kind of entry.
func (r resource) refusesLiteral(kind string) bool {
	return r.provider().needsBlocks() || (r.block.Type == "data" && kind == sensitiveSet)
}

// provider returns the versions that the Helm provider may have.
func (r resource) provider() providerRange {
	allowed := anyProvider
	for _, s := range r.scope.chain() {
		allowed = allowed.and(s.provider)
	}
	if allowed.undecided() {
		return r.lock
	}
	return allowed
}

// join gives an entry the value of a set_list as the provider hands it to Helm, and the places of its items.
func (r resource) join(e *setflag.Entry, list *value) {
	if list.cause != nil || !list.isList() {
		return
	}
	var (
		items  []string
		places []source.Span
	)
	for _, it := range list.items {
		own, ok := text(it.Value)
		// Braces would end the list early, which the checks of a single value cannot explain.
		if (!ok && !it.IsNull()) || strings.ContainsAny(own, "{}") {
			e.Cause = unknownExpression
			return
		}
		if ok {
			items, places = append(items, own), append(places, it.at)
		}
	}
	e.Value, e.Items = r.files[list.at.File].Value("{"+strings.Join(items, ",")+"}", list.at.Range), places
}

// sendsWriteOnly reports whether the provider passes set_wo on, and reports it if not.
func (r resource) sendsWriteOnly() bool {
	const name = "set_wo_revision"
	list, revision := r.block.Body.Attributes[writeOnlySet], r.attributes[name]
	hasRevision := revision != nil && !revision.IsNull() && !revision.convertedTo(cty.Number).RawEquals(cty.Zero)
	if list == nil || hasRevision {
		return true
	}
	found := finding.Finding{
		Code: finding.IgnoredValues, Span: spanOf(list.NameRange), Severity: finding.Warning, Sensitive: true,
		Message: "set_wo is ignored unless set_wo_revision is above 0",
	}
	tool.Suggest(&found, finding.Suggestion{Title: "Set " + name + " to 1"}, func() (source.Edits, error) {
		e := r.newEditor()
		if revision != nil {
			e.replace(revision, 1.0)
		} else {
			e.add(list, addition(r.fileOf(list).Bytes, rangeOf(list.Range()), name+" = 1", false)...)
		}
		return e.edits()
	})
	r.Report(found)
	return false
}

func (r resource) reportMode(a assignment, mode string) {
	found := finding.Finding{
		Code: finding.HostSyntax, Severity: finding.Error, Span: a.mode.at, Sensitive: isSensitive(a.kind),
		Message: `the provider refuses this type: it takes "auto", "string" and, from version 3, "literal"`,
	}
	meant := strings.ToLower(mode)
	if mode == "literal" && !r.provider().needsBlocks() {
		found.Message = `helm_template refuses this type in set_sensitive: it takes "auto" and "string"`
	}
	if route, isValid := routes[meant]; !isValid {
		meant = "auto"
	} else if route == release.File && r.refusesLiteral(a.kind) {
		meant = "string"
	}
	tool.Suggest(&found, finding.Suggestion{Title: "Write " + quote(meant)}, func() (source.Edits, error) {
		e := r.newEditor()
		e.replace(a.mode, meant)
		return e.edits()
	})
	r.Report(found)
}
