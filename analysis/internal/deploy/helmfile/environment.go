package helmfile

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var (
	hclValues   = &values.Cause{Name: "helmfile environment values in HCL"}
	commandLine = &values.Cause{Name: "namespace or context that helmfile is run with", Cure: "write it in the state file"}
)

// environment is what the templates of a state read, as far as it has been loaded.
type environment struct {
	name string
	// From the lowest to the highest: the top-level values, those of the environment, and those that a parent passes in.
	defaults, values, passed *rendered.Data
	kubeContext              node

	// layers are where the values are written.
	layers []*release.Layer
	// lacksValues reports that a file of them is missing for good.
	lacksValues bool
	// isImplicit reports the default environment of a file that declares none.
	isImplicit     bool
	isOneOfSeveral bool
}

func (e environment) instance() string {
	if e.isImplicit {
		return ""
	}
	return e.name
}

func (e environment) merged() *rendered.Data {
	return cmp.Or(rendered.MergeUnlessNull(rendered.MergeUnlessNull(e.defaults, e.values), e.passed), rendered.Map(nil))
}

// data returns the fields that each template has.
func (e environment) data() map[string]*rendered.Data {
	name, merged := rendered.String(e.name), e.merged()
	if e.name == anyEnvironment {
		name = rendered.Unknown(unnamedEnvironment)
	}
	return map[string]*rendered.Data{
		"Values": merged, "StateValues": merged, "Namespace": rendered.Unknown(commandLine),
		"Environment": rendered.Map(map[string]*rendered.Data{
			"Name": name, "Values": rendered.MergeUnlessNull(e.values, e.passed), "KubeContext": orCommandLine(e.kubeContext),
		}),
	}
}

// orCommandLine returns a setting that a flag of helmfile may supply if it is missing.
func orCommandLine(n node) *rendered.Data {
	if !n.isSet() {
		return rendered.Unknown(commandLine)
	}
	return n.data()
}

// declaredEnvironments returns the names that are written. It also reports whether the state may take others, as with:
//
//	environments:
//	  {{ .Environment.Name }}:
func (s *state) declaredEnvironments() (names []string, takesAnyName bool) {
	seen, hidesNames := map[string]bool{}, s.hasUnreadBase
	for _, root := range slices.Concat(s.parts...) {
		all := root.at("environments")
		hidesNames = hidesNames || (all.exists() && all.doc.HasTemplatedLines(all.Node))
		for _, n := range all.entries() {
			key := n.doc.KeySpan(n.Node)
			written := s.files[key.File][key.Start:max(key.Start, key.End)]
			switch {
			case n.doc.IsUnknown(n.KeyText) || bytes.Contains(written, []byte(".Environment.Name")):
				takesAnyName = true
			case !seen[n.KeyText]:
				names, seen[n.KeyText] = append(names, n.KeyText), true
			}
		}
	}
	return names, takesAnyName || (hidesNames && len(names) == 0)
}

// loadValues adds the values of one part to an environment. The missing files of a part that is loaded again are left to that time.
func (s *state) loadValues(env *environment, roots []node, isFinal bool) {
	before, lists := *env, valuesLoader{state: s, env: env, context: *env}
	if !isFinal {
		lists.reader = scratchOf(s.Reader)
		defer func() { s.Dependencies = append(s.Dependencies, lists.reader.Dependencies...) }()
	}
	var (
		items, secrets []node
		own            *rendered.Data
		isFallback     bool
	)
	lists.handler = s.field("missingFileHandler")
	for _, root := range roots {
		lists.handler = root.at("missingFileHandler").or(lists.handler)
	}
	stateHandler := lists.handler
	for _, root := range roots {
		spec := root.at("environments", env.name)
		if !spec.exists() {
			continue
		}
		if cause := spec.doc.WhyIncomplete(spec.Node); cause != nil {
			own = rendered.Unknown(cause)
		}
		if strategy := spec.at("mergeStrategy"); strategy.exists() {
			isFallback = strategy.text() == "fallback"
		}
		listed := spec.at("values").items()
		if isFallback { // The first to set a key wins.
			slices.Reverse(listed)
		}
		items, secrets = append(items, listed...), append(secrets, spec.at("secrets").items()...)
		env.kubeContext, lists.handler = spec.at("kubeContext").or(env.kubeContext), spec.at("missingFileHandler").or(lists.handler)
	}
	switch {
	case env.name == anyEnvironment:
		own = rendered.Unknown(unnamedEnvironment)
	case s.hasUnreadBase:
		own = rendered.Unknown(unreadBase)
	}
	own = lists.merge(own, items)
	for _, item := range secrets {
		own = rendered.Merge(own, lists.secrets(item))
	}
	env.values = rendered.MergeUnlessNull(before.values, own)
	lists.handler = stateHandler
	env.defaults = rendered.Merge(before.defaults, lists.merge(nil, itemsOf(roots, "values")))
}

// valuesLoader loads lists of files and inline maps into an environment.
type valuesLoader struct {
	*state
	env *environment
	// context is what the files that are templates read.
	context environment
	handler node // of missing files
	// reader, unless it is nil, takes the findings in the place of the state's.
	reader *tool.Reader
}

func (v valuesLoader) merge(data *rendered.Data, items []node) *rendered.Data {
	for _, item := range items {
		for _, l := range v.load(item) {
			v.env.layers = append(slices.Clip(v.env.layers), l)
			data = rendered.Merge(data, v.dataOf(l))
		}
	}
	return data
}

// secrets returns the keys of an encrypted file. Its values are unknown, also where they are not encrypted.
func (v valuesLoader) secrets(item node) (data *rendered.Data) {
	var hide func(*rendered.Data) *rendered.Data
	hide = func(d *rendered.Data) *rendered.Data {
		if !d.IsMap() || d.WhyOpen() != nil {
			return rendered.Unknown(cmp.Or(d.WhyOpen(), tool.SOPS))
		}
		entries := map[string]*rendered.Data{}
		for key, entry := range d.All() {
			entries[key] = hide(entry)
		}
		return rendered.Map(entries)
	}
	for _, l := range v.load(item) {
		data = rendered.Merge(data, hide(rendered.FromLayer(l)))
	}
	return data
}

func (v valuesLoader) load(item node) (layers []*release.Layer) {
	unread := func(cause *values.Cause) []*release.Layer {
		return []*release.Layer{release.UnreadLayer(item.span(), "values", cause)}
	}
	switch name := item.path(); {
	case name == "":
		return []*release.Layer{item.doc.Map(item.Node, "values")}
	case isRemote(name):
		return unread(tool.RemoteFile)
	case filepath.Ext(name) == ".hcl":
		v.Offer(readsAll, "")
		return unread(hclValues)
	case tool.IsPattern(name) && !embedded.HasHole(name):
		for _, path := range v.Glob(v.dir, name) {
			layers = append(layers, v.file(path, item))
		}
		return layers
	default:
		return []*release.Layer{v.file(release.Resolve(v.dir, name), item)}
	}
}

func (v valuesLoader) file(path string, at node) *release.Layer {
	r := cmp.Or(v.reader, v.Reader)
	file := tool.ValuesFile{Path: path, At: at.span(), Absence: tool.FailsIfMisspelt}
	switch {
	case skipsMissingFiles(v.handler):
		file.Absence = tool.Skipped
	case v.isPathCertain() && !embedded.HasHole(path):
		file.Absence = tool.Fails
		v.env.lacksValues = v.env.lacksValues || r.IsMissing(path)
	}
	file.Layer = func(path string, text []byte) *release.Layer {
		l := v.layer(r, at.span(), path, text)
		if l.Syntax != nil {
			r.Report(finding.Finding{Code: finding.YAMLSyntax, Severity: finding.Error, Span: source.Span{File: path, Range: l.Syntax.Range}, Message: l.Syntax.Message})
		}
		return l
	}
	if !slices.Contains(v.inputs, path) {
		v.inputs = append(v.inputs, path)
	}
	return r.LoadInput(file)
}

// plainValues is a file of an environment's values that is no template.
type plainValues struct {
	layer *release.Layer
	data  *rendered.Data
}

func (v valuesLoader) layer(r *tool.Reader, listed source.Span, path string, text []byte) *release.Layer {
	if known, ok := v.plainValues[path]; ok {
		reportUnrendered(r, listed, path, text)
		return known.layer
	}
	l := valuesFile(r, listed, path, text, ownDialect, func() rendered.Scope { return v.scope(filepath.Dir(path), v.context.data()) })
	if filepath.Ext(path) != templateExtension {
		v.plainValues[path] = plainValues{l, rendered.FromLayer(l)}
	}
	return l
}

func (v valuesLoader) dataOf(l *release.Layer) *rendered.Data {
	if known := v.plainValues[l.Span().File]; known.layer == l {
		return known.data
	}
	return rendered.FromLayer(l)
}

// skipsMissingFiles reports whether a missingFileHandler is other than Error.
func skipsMissingFiles(handler node) bool { return handler.isSet() && handler.text() != "Error" }
