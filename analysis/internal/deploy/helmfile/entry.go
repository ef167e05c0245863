package helmfile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// entry is an item of releases, in one environment.
type entry struct {
	*state
	node           node
	specs          []spec
	inheritedCount int
	// hidden lists what may give it further values.
	hidden []release.Gap
	// fields are those of .Release, and own is the scope of the actions in its strings.
	fields map[string]*rendered.Data
	own    rendered.Scope
	// mayBeOff reports that it cannot be told whether the release is installed.
	mayBeOff bool
	// valuesBranch is the way through the templates of its values files.
	valuesBranch *rendered.Branch
}

func (s *state) entry(n node) *entry {
	e := &entry{state: s, node: n}
	e.inheritAll()
	e.resolveFields()
	return e
}

// resolveFields works out .Release. Its fields may read each other, as in "chart: charts/{{ .Release.Name }}".
func (e *entry) resolveFields() {
	const maxRounds = 6 // as in helmfile
	read := func(scope *rendered.Scope) (known int) {
		data := func(n node) *rendered.Data {
			d := n.data()
			switch {
			case !n.exists() || !strings.Contains(n.Text, "{{"):
			case scope == nil:
				return rendered.Unknown(embedded.TemplateAction)
			default:
				d = n.renderedIn(*scope).data()
			}
			if text, isKnown := d.Value().(string); isKnown {
				known++
				return rendered.String(strings.TrimSpace(text))
			}
			return d
		}
		labels := map[string]*rendered.Data{}
		for _, from := range append(e.all("labels"), e.field("commonLabels")) {
			for _, label := range from.entries() {
				labels[label.KeyText] = data(label)
			}
		}
		e.fields = map[string]*rendered.Data{
			"Name": data(e.setting("name")), "Chart": data(e.setting("chart")), "ChartVersion": data(e.setting("version")), "Labels": rendered.Map(labels),
			"Namespace": rendered.Unknown(commandLine), "KubeContext": orCommandLine(e.setting("kubeContext").or(e.field("helmDefaults", "kubeContext"))),
		}
		if namespace := e.setting("namespace"); namespace.exists() {
			e.fields["Namespace"] = data(namespace)
		}
		e.own = e.scope(e.dir, e.templateData(e.fields))
		return known
	}
	known := read(nil)
	for range maxRounds {
		scope, before := e.own, known
		if known = read(&scope); known == before {
			break
		}
	}
}

func (e *entry) templateData(fields map[string]*rendered.Data) map[string]*rendered.Data {
	data := e.data()
	data["Release"], data["Chart"] = rendered.Map(fields), e.field("chart").data()
	data["Namespace"], data["KubeContext"] = orCommandLine(e.field("namespace")), orCommandLine(e.field("kubeContext"))
	return data
}

// finalFields returns .Release as Helm and the values files get it. The top-level namespace then replaces the release's own.
func (e *entry) finalFields() map[string]*rendered.Data {
	fields := maps.Clone(e.fields)
	if namespace := e.field("namespace"); namespace.exists() {
		fields["Namespace"] = namespace.data()
	}
	return fields
}

// textOf returns a string, or "" if it is unknown.
func textOf(d *rendered.Data) string {
	text, _ := d.Value().(string)
	return text
}

var (
	// unfollowedValues may set values, and unfollowedPatches change the manifests, in ways that are not followed.
	unfollowedValues  = []string{"env", "reuseValues"}
	unfollowedPatches = slices.Concat(kustomizePatches, []string{"postRenderer"})
)

func (e *entry) declare() {
	if !e.setting("chart").or(e.field("chart")).exists() && len(e.hidden) == 0 {
		e.NotFollowed(e.node.at("name").or(e.node).span(), tool.UnknownChart)
		return
	}
	if !e.isInstalled() || !e.meetsCondition() || !e.isSelected(e.labels()) {
		return
	}
	if e.branch.IsAlternative() {
		e.add()
		return
	}
	rendered.EachBranch(func(b *rendered.Branch) {
		if e.valuesBranch = b; b.IsAlternative() {
			b.Expand(e.Reader, fmt.Sprint(e.node.Range), e.instance(), e.add)
		} else {
			e.add()
		}
	})
}

// entryText returns a release with its templates as they are rendered.
func (s *state) entryText(n node) string {
	e := &entry{state: s, node: n}
	e.inheritAll()
	var text strings.Builder
	for _, part := range e.specs {
		text.Write(part.doc.Text.Bytes[part.Range.Start:part.Range.End])
	}
	return embedded.ReplaceHoles(text.String(), "")
}

func (e *entry) add() {
	rel := &release.Release{
		Name: textOf(e.fields["Name"]), Namespace: textOf(e.finalFields()["Namespace"]),
		Target:      e.target(),
		Upgrade:     release.Upgrade{Replaces: e.setting("force").or(e.field("helmDefaults", "force")).isTrue()},
		SkipSchema:  e.setting("skipSchemaValidation").or(e.field("helmDefaults", "skipSchemaValidation")).isTrue(),
		UnseenPeers: e.hasUnseenPeers(),
		ID:          release.ID{Declared: e.node.at("chart").or(e.node.at("name")).or(e.node).span()},
		Inputs:      slices.Clip(e.inputs),
	}
	for _, path := range e.inputs {
		e.Need(tool.FileKey(path))
	}
	if !e.LinksOnly() { // The links do not depend on the chart, and finding it takes a look at the files.
		e.readChart(rel)
	}
	args := e.args()
	rel.SkipSchema = rel.SkipSchema || args.skipsSchema
	for _, gap := range e.hiddenValues(rel.ID.Declared, args) {
		rel.Layers = append(rel.Layers, release.UnreadLayer(gap.Span, e.label("other values"), gap.Cause))
	}
	rel.Layers = slices.Concat(rel.Layers, e.layers("valuesTemplate"), e.layers("values"))
	secrets := e.layers("secrets")
	for _, l := range secrets {
		l.Sensitive = true
	}
	aboveValues := slices.Concat(secrets, e.argFiles(args))
	rel.Layers = append(rel.Layers, aboveValues...)
	e.readSets(rel, args, aboveValues)
	e.Add(rel)
}

// hasUnseenPeers reports whether releases that are not read may share the values files of the state.
func (s *state) hasUnseenPeers() bool {
	isNarrowed := s.Choices.Environment != "" && s.isOneOfSeveral
	return isNarrowed || slices.ContainsFunc(s.docs, func(d *rendered.Doc) bool { return d.Text.Branches })
}

func (e *entry) label(part string) string { return part + " in " + filepath.Base(e.node.doc.Text.File) }

func (e *entry) hiddenValues(declared source.Span, args args) []release.Gap {
	gaps := slices.Concat(e.hidden, args.hidden)
	for _, s := range e.specs {
		if cause := s.doc.WhyIncomplete(s.Node); cause != nil {
			return append(gaps, release.Gap{Span: declared, Cause: cause})
		}
	}
	for _, key := range slices.Concat(unfollowedValues, unfollowedPatches) {
		if n := e.setting(key).or(e.field("helmDefaults", key)); n.exists() && n.Value != false {
			return append(gaps, release.Gap{Span: n.doc.KeySpan(n.Node), Cause: unreadKey})
		}
	}
	return gaps
}

// isInstalled reports whether the release may be installed.
func (e *entry) isInstalled() bool {
	if template := e.setting("installedTemplate"); template.exists() {
		return e.mayBeTrue(template.renderedIn(e.own))
	}
	// helmfile takes false for unset when it merges, so a template's true wins over the release's false.
	all := e.all("installed")
	return len(all) == 0 || slices.ContainsFunc(all, e.mayBeTrue)
}

func (e *entry) mayBeTrue(n node) bool {
	value, _ := yamldoc.ReadPlain(strings.TrimSpace(n.text())) // What is no boolean is unknown.
	isTrue, known := value.(bool)
	e.mayBeOff = e.mayBeOff || !known
	return isTrue || !known
}

// meetsCondition reports whether the value that a condition such as "cache.enabled" names may be true.
func (e *entry) meetsCondition() bool {
	if template := e.setting("conditionTemplate"); template.exists() {
		return e.mayBeTrue(template.renderedIn(e.own))
	}
	condition := e.setting("condition")
	if !condition.exists() {
		return true
	}
	parent, isPath := strings.CutSuffix(condition.text(), ".enabled")
	if !isPath {
		return e.mayBeTrue(condition)
	}
	// helmfile fails without the map, so a flag must supply it.
	table := e.merged().At(values.Keys(strings.Split(parent, ".")...)...)
	if table == nil || table.At("enabled").Cause() != nil {
		e.mayBeOff = true
		return true
	}
	return table.At("enabled").Value() == true
}

// labels returns those that a selector can match.
func (e *entry) labels() map[string]*rendered.Data {
	labels := map[string]*rendered.Data{"name": e.fields["Name"], "namespace": e.finalFields()["Namespace"], "chart": e.fields["Chart"]}
	if chart := textOf(e.fields["Chart"]); chart != "" {
		labels["chart"] = rendered.String(chart[strings.LastIndexByte(chart, '/')+1:])
	}
	maps.Copy(labels, e.fields["Labels"].All())
	return labels
}

// absence says what it means if a path of the release is missing.
func (e *entry) absence() tool.Absence {
	// A prepare hook often makes the chart or a values file.
	hasHooks := e.setting("hooks").exists() || len(e.list("hooks")) > 0
	switch {
	case e.mayBeOff:
		return tool.MayBeElsewhere
	case hasHooks || !e.isPathCertain() || e.node.doc.WhyIncomplete(e.node.Node) != nil:
		return tool.FailsIfMisspelt
	}
	return tool.Fails
}
