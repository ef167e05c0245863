package terraform

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// resource makes the release of a declaration.
type resource struct {
	*tool.Reader
	*plan
	*declaration
}

func (r resource) attribute(name string) expression { return attribute(r.block.Body, name) }

// label names a part of the resource for people.
func (r resource) label(part string) string {
	return part + " in " + filepath.Base(r.block.Range().Filename)
}

// setting returns the text of an attribute, or "" if it is not set. It reports false if that is unknown or secret.
func (r resource) setting(name string) (string, bool) {
	v := r.attributes[name]
	switch {
	case v == nil || v.IsNull():
		return "", true
	case v.secret:
		return "", false
	}
	return text(v.Value)
}

// read adds the release, which is the one with the given index among its branches.
func (r resource) read(branch int) {
	for _, path := range r.inputs {
		r.Need(tool.FileKey(path))
	}
	rel := &release.Release{
		ID:       release.ID{Declared: spanOf(r.block.DefRange()), Instance: fmt.Sprint(branch)},
		Instance: r.instanceName(), Alternative: r.isAlternative, Inputs: r.inputs,
	}
	if r.LinksOnly() {
		r.needPatterns()
		r.offerToolVersion()
		r.Add(rel)
		return
	}
	reported := len(r.Findings)
	rel.Name, _ = r.setting("name")
	rel.Namespace, _ = r.setting("namespace")
	rel.Target, rel.Upgrade = r.target(), r.upgrade()
	r.setChart(rel)
	if r.unfollowed != nil {
		tool.NotFollowed(rel, rel.ID.Declared, r.unfollowed)
	}
	if cause := r.whyIncomplete(); cause != nil {
		rel.Layers = append(rel.Layers, release.UnreadLayer(rel.ID.Declared, r.label("other values"), cause))
	}
	for _, it := range r.valuesItems() {
		if l := r.layer(it); l != nil {
			rel.Layers = append(rel.Layers, l)
		}
	}
	r.readSets(rel)
	if r.isAlternative { // Nothing shows that the branch is ever taken, so no value counts as missing in it.
		rel.Layers = append(rel.Layers, release.OpaqueLayer(rel.ID.Declared, "other branches"))
	}
	r.requireFiles()
	r.protectReaders(rel, r.Findings[reported:])
	r.moveToAskedName(rel, r.Findings[reported:])
	r.moveOutOfDownloads(rel, r.Findings[reported:])
	r.Add(rel)
}

// instanceName tells the release from others of the same block, as in "envs/prod.tfvars module.web".
func (r resource) instanceName() string {
	var words []string
	if own := r.scope.inputs.own; own != "" {
		words = append(words, relative(r.Root, own))
	} else if r.scope.call != nil && r.rootDir != r.Root {
		words = append(words, relative(r.Root, r.rootDir))
	}
	if r.address != "" {
		words = append(words, r.address)
	}
	if r.isAlternative {
		words = append(words, "(one branch)")
	}
	return strings.Join(words, " ")
}

// whyIncomplete returns the cause if something outside the block adds values or changes the manifests, and otherwise nil.
func (r resource) whyIncomplete() *values.Cause {
	postRenderer := r.attributes["postrender"]
	switch reuse, known := r.setting("reuse_values"); {
	case reuse == "true" || !known:
		return reusedValues
	case postRenderer != nil && !postRenderer.IsNull():
		return tool.PostRenderer
	}
	return nil
}

func (r resource) setChart(rel *release.Release) {
	e := r.attribute("chart")
	if e == nil {
		tool.NotFollowed(rel, rel.ID.Declared, tool.UnknownChart)
		return
	}
	rel.ID.Declared = spanOf(e.Range())
	// The mistake in a missing chart's path is where that was written.
	named := &release.Release{ID: release.ID{Declared: r.attributes["chart"].at}}
	r.SetChart(named, r.chart(), r.absence(r.attributes["chart"]))
	if named.Chart.IsZero() && r.chart().IsZero() {
		named.Unfollowed[0].Span = rel.ID.Declared
	}
	rel.Chart, rel.Unfollowed = named.Chart, named.Unfollowed
}

func (r resource) chart() release.ChartRef {
	name, nameKnown := r.setting("chart")
	repository, repositoryKnown := r.setting("repository")
	version, versionKnown := r.setting("version")
	var ref release.ChartRef
	switch name = strings.TrimSpace(name); {
	case !nameKnown || !repositoryKnown || name == "":
	case r.attributes["chart"].fromModulePath && !strings.Contains(repository, "://"):
		ref.Path = release.Resolve(r.rootDir, name)
	case repository == "" || strings.Contains(name, "://"):
		ref = release.ParseChart(r.Files, r.rootDir, name, version)
	case strings.Contains(repository, "://"):
		ref = release.InRepository(repository, name, version)
	case strings.Contains(name, "/"):
		ref = release.ParseChart(r.Files, r.rootDir, name, version)
	default:
		ref = release.ParseChart(r.Files, r.rootDir, repository+"/"+name, version)
	}
	// Another version may have other keys.
	if ref.Name != "" && !versionKnown {
		return release.ChartRef{}
	}
	return ref
}

// absence says what it means if the file or chart that a value names is missing.
func (r resource) absence(named *value) tool.Absence {
	// Another repository may call this root, and relative paths then start there.
	mayBeCalled := slices.Contains(strings.Split(relative(r.Root, r.rootDir), "/"), "modules")
	switch {
	case named.fromDefault:
		return tool.MayBeElsewhere
	case mayBeCalled && !named.fromModulePath:
		return tool.FailsIfMisspelt
	}
	return tool.Fails
}

func (d *declaration) valuesItems() []item {
	list := d.attributes["values"]
	switch {
	case list == nil || list.IsNull():
		return nil
	case list.isMap() || (list.IsKnown() && !list.isList()):
		return []item{spread(unknown(list.at, tool.WrongShape))}
	}
	return list.contents()
}

// needPatterns records the links of the paths that are partly unknown.
func (r resource) needPatterns() {
	for _, it := range r.valuesItems() {
		if read := it.unspaced().file; read != nil && embedded.HasHole(read.path) {
			r.load(read)
		}
	}
}

func (r resource) load(read *fileRead) *release.Layer {
	file := tool.ValuesFile{Path: read.path, At: read.named.at, Absence: r.absence(read.named)}
	if read.isTemplate {
		file.Template = maskTemplate
	}
	return r.Load(file)
}

// layer returns the layer of an item of values, or nil if it is empty.
func (r resource) layer(it item) *release.Layer {
	v := it.unspaced()
	name := "values in " + filepath.Base(v.at.File)
	if v.template != nil && v.template.isWholeFile {
		name = filepath.Base(v.at.File)
	}
	switch {
	case v.file != nil:
		l := r.load(v.file)
		l.Sensitive = l.Sensitive || v.secret
		if v.file.isTemplate && v.cause == failedExpression {
			l.Hides(v.at, v.cause)
		}
		return l
	case v.encodes != nil && v.encodes.isMap():
		return r.objectLayer(v.encodes, name)
	case v.IsNull(), isBlank(v) && v.template == nil, v.encodes != nil && v.encodes.IsNull():
		return nil
	case v.template != nil || (v.IsKnown() && v.Type().IsPrimitiveType()):
		return r.textLayer(v, name)
	}
	return release.UnreadLayer(v.at, name, cmp.Or(v.cause, tool.WrongShape))
}

// requireFiles reports the missing files that the values are computed from. Those that are layers themselves have been reported.
func (r resource) requireFiles() {
	var all []*value
	for _, it := range r.valuesItems() {
		if it.unspaced().file == nil {
			all = append(all, it.value)
		}
	}
	for _, kind := range setKinds {
		for _, a := range r.sets[kind] {
			all = append(all, a.value, a.hidden)
		}
	}
	for _, v := range all {
		if v != nil && v.missing != nil && r.absence(v.missing.named) == tool.Fails {
			r.RequirePath(v.missing.named.at, filepath.Base(v.missing.path), v.missing.path)
		}
	}
}
