package deploy

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/argocd"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	releaseKind = lazyregexp.New(`(?m)^kind: *["']?(Application|ApplicationSet|HelmRelease)\b`)
	servingKind = lazyregexp.New(`(?m)^kind: *["']?(ConfigMap|Secret|HelmChart|(Helm|Git|OCI)Repository)\b`)
)

// DeclaresReleases reports whether a chart's template, or its output, holds an object that Argo CD or Flux makes a release of.
func DeclaresReleases(text []byte) bool {
	return NamesReleaseGroup(text) && releaseKind.Match(text)
}

// NamesReleaseGroup reports whether text holds the API group of such objects.
func NamesReleaseGroup(text []byte) bool {
	return bytes.Contains(text, []byte("argoproj.io/")) || NamesFlux(text)
}

// NamesFlux reports whether text holds the API group of a HelmRelease.
func NamesFlux(text []byte) bool { return bytes.Contains(text, []byte("helm.toolkit.fluxcd.io/")) }

// ServesReleases reports whether a chart's output holds an object that a HelmRelease may refer to.
func ServesReleases(text []byte) bool { return servingKind.Match(text) }

// IsReadFromValues reports whether the releases of a chart are read from its values, and not from its output.
// A team's own app of apps may have the same name as Argo's chart, so its home counts too.
func IsReadFromValues(name, home string) bool {
	return name == argocd.AppsChartName && strings.Contains(home, "argoproj")
}

// ParentCharts returns the set of the workspace's charts that have a template which may print releases.
func (f *Finder) ParentCharts(files source.Files) map[string]bool {
	parents := map[string]bool{}
	for _, chart := range f.indexed(files).charts {
		for template := range files.Walk(filepath.Join(chart, "templates")) {
			// Loading the chart reports a template that cannot be read.
			if text, _ := files.Read(template); DeclaresReleases(text) {
				parents[chart] = true
				break
			}
		}
	}
	return parents
}

// Output is what the readers made of a chart's output.
type Output struct {
	Result
	// Listed holds the files that it names. Consulted holds those whose text counts in another way than as values.
	Listed, Consulted []string
}

// ReadOutput reads what a chart has rendered as if it were the file at path.
func (f *Finder) ReadOutput(files source.Files, path string, text []byte) *Output {
	files, forget := files.With(path, text).Memoized()
	defer forget()
	r := f.reader(files, path)
	v := f.view(files, path)
	r.Workspace = v
	readWith(toolsFor(files, path, text), r, text)
	out := &Output{Result: Result{Releases: r.Releases, Findings: distinctIn(path, r.Findings), Gaps: r.Gaps}, Consulted: r.Dependencies}
	for _, need := range r.Needs {
		if need.IsFile() {
			out.Listed = append(out.Listed, need.Name)
		}
	}
	// The output may install the deploy tool itself, and so show its version.
	named := strings.NewReplacer(r.Relative(path), "the output of its app of apps")
	for _, rel := range r.Releases {
		rel.Target.WhyHelm, rel.Target.WhyApply = named.Replace(rel.Target.WhyHelm), named.Replace(rel.Target.WhyApply)
	}
	for _, e := range slices.Concat(v.saved.evidence, v.fresh.evidence) {
		if e.File != path {
			out.Consulted = append(out.Consulted, e.File)
		}
	}
	return out
}
