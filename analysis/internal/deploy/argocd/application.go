package argocd

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/deploy/toolversion"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	plugin          = &values.Cause{Name: "Argo CD plugin", Cure: "list the release's files under releases in .valuesls.yaml"}
	sourceOverrides = &values.Cause{Name: ".argocd-source.yaml", Cure: "move its parameters into the Application"}
)

// application is an Application, as it is written or generated.
type application struct {
	resource.Reader
	name string // "" if unknown
	spec resource.Stack
	// hidden is why it may have further values, or nil.
	hidden *values.Cause
	// place is zero unless Kustomize has made it, or its set.
	place toolversion.Place
	// isBuilt reports that Kustomize has made it, and builtSources then holds its list of sources.
	isBuilt      bool
	builtSources []resource.Stack

	// The rest is zero unless it is generated.
	row row
	// templates holds the documents of spec that are rendered.
	templates map[*tool.Doc]*rendered.Doc
	// generatorSpec is that of the generator's own template, whose fields replace those of the set's.
	generatorSpec *values.Node
}

// doc returns the document of a part, which leads each value back to where it was written.
func (a application) doc(o resource.Object) *rendered.Doc {
	return cmp.Or(a.templates[o.Doc], rendered.Plain(o.Doc))
}

// sources returns the parts of each source. A patch replaces a list of sources, and merges into a single one.
func (a application) sources() (sources []resource.Stack) {
	if len(a.spec) == 0 || a.builtSources != nil {
		return a.builtSources
	}
	list := a.spec.Topmost("sources")
	for _, n := range tool.Items(list.Node, "sources") {
		sources = append(sources, resource.Stack{{Doc: list.Doc, Node: n}})
	}
	single := below(a.spec, "source")
	if len(sources) > 0 || len(single) == 0 {
		return sources
	}
	for i, part := range single {
		if part.Node.Parent == a.generatorSpec {
			single[i].Node = withoutEmpty(part.Node)
		}
	}
	return []resource.Stack{single}
}

// withoutEmpty returns a map without its empty strings, which a generator's template has for the fields that it does not replace.
func withoutEmpty(n *values.Node) *values.Node {
	other := *n
	other.Children = slices.DeleteFunc(slices.Clone(n.Children), func(child *values.Node) bool { return child.Value == "" })
	return &other
}

func (a application) declare() {
	for _, from := range a.sources() {
		a.Declare(func() { a.readSource(from) })
	}
}

// declaration returns where a source names its chart. A patch that is not built and names none declares the release where it gives it values.
func (a application) declaration(from resource.Stack) source.Span {
	own := top(from)
	for _, part := range slices.Backward(from) {
		if named := cmp.Or(part.At("chart"), part.At("path")); named != nil && (a.isBuilt || part.Text.File == own.Text.File) {
			return part.Span(named)
		}
	}
	return own.KeySpan(cmp.Or(own.At("helm"), own.Node))
}

// readSource reads one source, if it is a chart.
func (a application) readSource(from resource.Stack) {
	rel := &release.Release{
		Name:        a.name,
		Namespace:   cmp.Or(from.Field("helm", "namespace"), a.spec.Field("destination", "namespace")),
		Target:      a.target(from),
		Upgrade:     a.upgrade(),
		SkipSchema:  from.Field("helm", "skipSchemaValidation") == "true",
		ID:          release.ID{Declared: a.declaration(from)},
		Inputs:      slices.Clip(a.row.inputs),
		UnseenPeers: a.row.gap.Cause != nil,
	}
	for _, path := range rel.Inputs {
		a.Need(tool.FileKey(path))
	}
	if name, known := from.Lookup("helm", "releaseName"); name != "" || !known {
		rel.Name = name
	}
	switch {
	case !a.isChart(from):
		a.reportUnreadSource(from, rel.ID.Declared)
		return
	case isFromGit(from):
		a.SetGitChart(rel, a.gitSource(from), from.Field("path"))
	default:
		a.SetChart(rel, packagedChart(from), tool.Fails)
	}
	if a.row.gap.Cause != nil {
		rel.Unfollowed = append(slices.DeleteFunc(rel.Unfollowed, func(gap release.Gap) bool { return gap.Cause == tool.UnknownChart }), a.row.gap)
	}
	files := from.Topmost("helm", "valueFiles")
	for _, file := range tool.Items(files.Node, "helm", "valueFiles") {
		rel.Layers = append(rel.Layers, a.valueFile(from, file, rel.Chart))
	}
	rel.Layers = append(rel.Layers, a.inlineValues(from)...)
	a.readParameters(rel, from)
	hidden := a.hidden
	if hasOverrides(a.Files, rel.Chart.Path, a.name) {
		hidden = cmp.Or(hidden, sourceOverrides)
	}
	if hidden != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, "patches", hidden))
	}
	a.Add(rel)
}

// namesChart reports whether a source has a chart's name. A template that serves for folders too leaves it empty for them.
func namesChart(from resource.Stack) bool {
	name, known := from.Lookup("chart")
	return name != "" || !known
}

// isFromGit reports whether a source is a folder of a Git repository, and not a packaged chart.
func isFromGit(from resource.Stack) bool {
	return !namesChart(from) && !strings.HasPrefix(from.Field("repoURL"), "oci://")
}

func (a application) gitSource(from resource.Stack) resource.GitSource {
	git := a.GitSource(from.Field("repoURL"), from.Field("targetRevision"))
	if _, known := from.Lookup("targetRevision"); !known {
		return git.WithoutDownload()
	}
	if a.row.mayNotExist && git.Absence == tool.Fails {
		git.Absence = tool.FailsIfMisspelt
	}
	return git
}

// isChart reports whether Argo CD hands a source to Helm. It tells a folder of a Git repository by its Chart.yaml.
func (a application) isChart(from resource.Stack) bool {
	switch path := from.Field("path"); {
	case from.Has("plugin") || from.Has("kustomize") || from.Has("directory"):
		return false
	case from.Has("helm") || namesChart(from):
		return true
	case !isFromGit(from) || path == "":
		return false
	default:
		git := a.gitSource(from)
		return isAtHand(a.Reader, git) && release.IsChart(a.Files, filepath.Join(a.RootOf(git), path))
	}
}

// isAtHand reports whether the files of a Git source can be read.
func isAtHand(r resource.Reader, git resource.GitSource) bool {
	return !git.IsOther || r.RootOf(git) != r.Root
}

// reportUnreadSource records a source that is not known to be a chart, but may be one.
func (a application) reportUnreadSource(from resource.Stack, at source.Span) {
	path, known := from.Lookup("path")
	switch {
	case from.Has("kustomize") || from.Has("directory"):
	case from.Has("plugin"):
		a.NotFollowed(at, plugin)
	case !known && a.row.gap.Cause != nil:
		a.Gaps = append(a.Gaps, a.row.gap)
	case !known:
		a.NotFollowed(at, tool.UnknownChart)
	case path != "" && isFromGit(from):
		a.ReportMissingFolder(at, a.gitSource(from), path)
	}
}

func packagedChart(from resource.Stack) release.ChartRef {
	url, name, named := from.Field("repoURL"), from.Field("chart"), namesChart(from)
	version, versionKnown := from.Lookup("targetRevision")
	nameKnown := !named || name != ""
	switch {
	case url == "" || !versionKnown || !nameKnown:
		return release.ChartRef{}
	case strings.HasPrefix(url, "oci://") && (!named || strings.HasSuffix(url, "/"+name)):
		return release.ChartAtURL(url, version)
	case !strings.Contains(url, "://"): // Argo CD takes "ghcr.io/org/charts" for a registry.
		url = "oci://" + url
	}
	return release.InRepository(url, name, version)
}

// hasOverrides reports whether a chart's folder, which may be "", holds parameters that Argo CD lays over the application's.
func hasOverrides(files source.Files, chart, app string) bool {
	return chart != "" && slices.ContainsFunc([]string{".argocd-source.yaml", ".argocd-source-" + app + ".yaml"}, func(name string) bool {
		return files.Exists(filepath.Join(chart, name))
	})
}
