package argocd

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	unknownRef = &values.Cause{Name: "misspelt source reference", Cure: "correct it"}
)

// valueFile returns the layer of an item of valueFiles:
//
//   - prod.yaml                # in the chart's folder
//   - /envs/prod.yaml          # from the root of the chart's repository
//   - $values/envs/prod.yaml   # from the root of the source with "ref: values"
func (a application) valueFile(from resource.Stack, file *values.Node, chart release.ChartRef) *release.Layer {
	owner := from.Topmost("helm", "valueFiles")
	unread := func(cause *values.Cause) *release.Layer {
		return release.UnreadLayer(owner.Span(file), owner.Label("valueFiles"), cause)
	}
	name, dir, holder := owner.Path(file.Text), chart.Path, from
	first, rest, _ := strings.Cut(name, "/")
	refs := a.referencedSources()
	switch ref, isRef := refs[first]; {
	case isRef:
		holder = resource.Stack{ref}
		name, dir = rest, a.RootOf(a.gitSource(holder))
	case a.reportsUnknownRef(owner, file, first):
		return unread(unknownRef)
	case first == "" && dir != "":
		dir = a.RootOf(a.gitSource(holder))
	}
	git := a.gitSource(holder)
	isInOtherRepository := isFromGit(holder) && git.IsOther
	switch {
	case strings.HasPrefix(name, "secrets") && strings.Contains(name, "://"): // the helm-secrets plugin
		return unread(tool.SOPS)
	case strings.Contains(name, "://"):
		return unread(tool.RemoteFile)
	case strings.Contains(name, "$"):
		return unread(tool.Variable.Cause)
	case strings.ContainsAny(name, "*?["):
		return unread(tool.FilePattern)
	case name == "":
		return unread(tool.WrongShape)
	case dir == "" && !isInOtherRepository:
		return unread(tool.InRemoteChart)
	}
	if ignores, known := from.Lookup("helm", "ignoreMissingValueFiles"); ignores == "true" || !known {
		git.Absence = tool.Skipped
	}
	return a.LoadFromGit(git, tool.ValuesFile{Path: filepath.Join(dir, name), At: owner.Span(file), Dialect: resource.Dialect, Absence: git.Absence})
}

// referencedSources returns the sources that have a ref, by the name that stands for them, such as $values.
func (a application) referencedSources() map[string]resource.Object {
	refs := map[string]resource.Object{}
	for _, from := range a.sources() {
		if o := top(from); o.At("ref") != nil {
			refs["$"+cmp.Or(o.Field("ref"), o.At("ref").Text)] = o
		}
	}
	return refs
}

// reportsUnknownRef reports a path that begins with $name, where the name is neither a ref nor one of Argo CD's variables.
func (a application) reportsUnknownRef(owner resource.Object, file *values.Node, first string) bool {
	list := a.spec.Topmost("sources")
	refs := slices.Sorted(maps.Keys(a.referencedSources()))
	isVariable := strings.ToUpper(first) == first || strings.HasPrefix(first, "$ARGOCD_") || owner.IsUnknown(first)
	mayHaveMore := list.WhyIncomplete(list.Node) != nil || slices.ContainsFunc(refs, list.IsUnknown)
	looksLikeRef := strings.HasPrefix(first, "$") && list.At("sources") != nil
	if !looksLikeRef || isVariable || mayHaveMore {
		return false
	}
	a.ReportMissing(owner.Span(file), "no source has the ref that this path begins with, so the release cannot be installed", tool.Misspelt(first, refs))
	return true
}
