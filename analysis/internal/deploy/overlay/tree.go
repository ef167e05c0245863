package overlay

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// The limits of one build. A base counts each time that it is listed.
const (
	maxDepth          = 50
	maxKustomizations = 1000
	maxObjects        = 2000
)

var (
	tooLarge = &values.Cause{
		Name: fmt.Sprintf("kustomization with more than %d levels, %d bases or %d objects", maxDepth, maxKustomizations, maxObjects),
		Cure: "split it",
	}
	remoteBase = &values.Cause{Name: "remote base", Cure: "keep a copy in the repository, and list that"}
	unreadPath = &values.Cause{Name: "path in a kustomization that cannot be read", Cure: "correct it, or give --root a folder that holds it too"}
	cycle      = &values.Cause{Name: "kustomization that includes itself", Cure: "remove the entry"}
)

// tree is the copy in memory of a kustomization and all that it includes.
type tree struct {
	*Build
	builder *Builder
	reader  resource.Reader
	at      source.Span

	copies map[string][]byte // by the paths that Kustomize sees
	marked [][]Part
	names  map[string][]string // of the objects so far, by kind
	// sourceKinds are the further kinds that replacements read. The kind "" stands for all.
	sourceKinds map[string]bool
	stack       []string // the folders that are being read

	kustomizations, objects, duplications int
}

func newTree(b *Builder, r resource.Reader, sourceKinds map[string]bool) *tree {
	return &tree{
		Build: &Build{Inputs: map[string]uint64{}, Kinds: map[string]bool{}}, builder: b, reader: r, sourceKinds: sourceKinds,
		copies: map[string][]byte{}, names: map[string][]string{},
	}
}

func (t *tree) notFollowed(at source.Span, cause *values.Cause) {
	t.Gaps = append(t.Gaps, release.Gap{Span: at, Cause: cause})
}

func (t *tree) fail(at source.Span, cause *values.Cause) {
	if !t.Failed {
		t.notFollowed(at, cause)
	}
	t.Failed = true
}

// level is the copy of one kustomization.
type level struct {
	*tree
	name   string // of its folder in memory
	dir    string
	fields values.Map
}

const rootName = "k0"

func (t *tree) newLevel(dir string) level {
	t.kustomizations++
	return level{tree: t, name: fmt.Sprintf("k%d", t.kustomizations-1), dir: dir, fields: values.Map{}}
}

// list appends an item to a field of the copy.
func (l level) list(field string, item any) {
	items, _ := l.fields[field].([]any)
	l.fields[field] = append(items, item)
}

// write adds a file beside the copy, and returns its name.
func (l level) write(text []byte) string {
	name := fmt.Sprintf("f%d.yaml", len(l.copies))
	l.copies["/"+l.name+"/"+name] = text
	return name
}

func (l level) finish() {
	l.list("resources", l.write(nil)) // Kustomize refuses a kustomization with nothing in it.
	l.copies["/"+l.name+"/kustomization.yaml"] = l.toJSON(l.fields)
}

func (t *tree) toJSON(value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		t.fail(t.at, failedBuild)
	}
	return text
}

func (t *tree) addRoot(request Request) {
	l := t.newLevel(request.Dir)
	t.at = request.At
	if len(request.Files) > 0 {
		for _, path := range request.Files {
			l.addFile(path, request.At)
		}
		l.finish()
		return
	}
	file := t.kustomizationIn(request.Dir)
	if t.at = cmp.Or(t.at, source.Span{File: file}); file == "" {
		l.addFolder(request.Dir, request.At)
	}
	l.read(file, request)
}

func (t *tree) stat(path string) (source.Info, error) {
	info, err := t.reader.Files.Stat(path)
	t.Inputs[path] = info.Version
	return info, err
}

// kustomizationIn returns the kustomization of a folder, or "".
func (t *tree) kustomizationIn(dir string) string {
	for _, name := range resource.KustomizationNames {
		if _, err := t.stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// text returns the text of a listed file, or reports that it cannot be read.
func (t *tree) text(path string, at source.Span) ([]byte, bool) {
	_, _ = t.stat(path) // Reading tells what is wrong.
	text, err := t.reader.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		scratch := *t.reader.Reader
		scratch.Findings = nil
		scratch.RequirePath(at, filepath.Base(path), path)
		t.Findings = append(t.Findings, scratch.Findings...)
	}
	if err != nil {
		t.notFollowed(at, unreadPath)
	}
	return text, err == nil
}

// Dialect is that of the manifests which Kustomize reads. It takes yes and on for strings.
var Dialect = tool.Dialect{Placeholders: resource.Dialect.Placeholders, YAML12: true}

func (t *tree) parse(path string, text []byte) *tool.Doc {
	if t.builder.docs[path] == nil {
		t.builder.docs[path] = t.reader.ParseManifest(path, text).With(Dialect)
	}
	return t.builder.docs[path]
}

// read copies a kustomization, in the order in which Kustomize applies its fields. The file is "" if there is none.
func (l level) read(file string, added Request) {
	defer l.finish()
	l.stack = append(l.stack, l.dir)
	defer func() { l.stack = l.stack[:len(l.stack)-1] }()

	k := resource.Object{Doc: tool.ParseDoc(embedded.Whole("", nil), Dialect)}
	if file != "" {
		if text, ok := l.text(file, l.at); ok {
			k.Doc = l.parse(file, text)
		}
	}
	k.Node = k.Root()
	l.copySettings(k, added)
	for _, listed := range slices.Concat(listedIn(k, "resources"), listedIn(k, "bases")) {
		l.addListed("resources", listed)
	}
	l.addGenerators(k)
	components := slices.DeleteFunc(slices.Clone(added.Components), func(listed Listed) bool {
		_, err := l.stat(release.Resolve(l.dir, listed.Path))
		return err != nil && added.SkipsMissingComponents
	})
	for _, listed := range slices.Concat(listedIn(k, "components"), components) {
		if !l.addListed("components", listed) {
			l.hide(listed.At, l.Gaps[len(l.Gaps)-1].Cause)
		}
	}
	l.addPatches(k, added.Patches)
	l.addReplacements(k)
	l.addPlugins(k)
	if cause := k.WhyIncomplete(k.Node); cause != nil {
		l.hide(source.Span{File: file}, cause)
	}
}

// copySettings copies the fields that name no path, and the configurations.
func (l level) copySettings(k resource.Object, added Request) {
	for _, field := range []string{"kind", "namespace", "namePrefix", "nameSuffix", "labels", "commonAnnotations", "images", "generatorOptions"} {
		if n := k.At(field); n != nil {
			l.fields[field] = n.Value
		}
	}
	for field, text := range map[string]string{"namespace": added.Namespace, "namePrefix": added.NamePrefix, "nameSuffix": added.NameSuffix} {
		if text != "" {
			l.fields[field] = text
		}
	}
	images, _ := added.Images.([]any)
	for field, more := range map[string][]any{"images": images, "labels": commonLabels(k)} {
		if own, _ := l.fields[field].([]any); len(more) > 0 {
			l.fields[field] = slices.Concat(own, more)
		}
	}
	for _, listed := range listedIn(k, "configurations") {
		if text, ok := l.listedText(listed); ok {
			l.list("configurations", l.write(text))
		}
	}
}

// commonLabels returns the field as items of labels. Kustomize prints a warning for each deprecated field.
func commonLabels(k resource.Object) []any {
	if n := k.At("commonLabels"); n != nil {
		return []any{values.Map{"pairs": n.Value, "includeSelectors": true}}
	}
	return nil
}

func listedIn(k resource.Object, field string) (listed []Listed) {
	for _, n := range tool.Items(k.Node, field) {
		listed = append(listed, Listed{k.String(n), k.Span(n)})
	}
	return listed
}

// remotePath matches a URL, user@host:path, and a path that begins with github.com.
var remotePath = regexp.MustCompile(`://|^git::|^[\w.-]+@[\w.-]+[:/]|^github\.com[/:]`)

// locate returns the path of an entry, or reports why it has none.
func (l level) locate(listed Listed) (string, bool) {
	path := release.Resolve(l.dir, listed.Path)
	switch {
	case remotePath.MatchString(listed.Path):
		l.notFollowed(listed.At, remoteBase)
	case listed.Path == "":
		l.notFollowed(listed.At, unreadPath)
	default:
		return path, true
	}
	return "", false
}

func (l level) listedText(listed Listed) ([]byte, bool) {
	if path, ok := l.locate(listed); ok {
		return l.text(path, listed.At)
	}
	return nil, false
}

// addListed adds a file or a folder to a field. If it reports false, the last gap says why.
func (l level) addListed(field string, listed Listed) bool {
	path, ok := l.locate(listed)
	if !ok {
		return false
	}
	if info, _ := l.stat(path); !info.Type.IsDir() {
		return l.addFile(path, listed.At)
	}
	file := l.kustomizationIn(path)
	switch {
	case l.Failed:
	case file == "":
		l.notFollowed(listed.At, unreadPath)
	case slices.Contains(l.stack, path):
		l.Findings = append(l.Findings, finding.Finding{
			Code: finding.HostSyntax, Severity: finding.Error, Span: listed.At,
			Message: "this folder includes the kustomization that lists it, and Kustomize refuses a cycle",
		})
		l.fail(listed.At, cycle)
	case len(l.stack) >= maxDepth || l.kustomizations >= maxKustomizations:
		l.fail(listed.At, tooLarge)
	default:
		inner := l.newLevel(path)
		inner.read(file, Request{})
		l.list(field, "../"+inner.name)
		return true
	}
	return false
}

// addFolder adds the manifests below a folder. One with a kustomization is added as a base.
func (l level) addFolder(dir string, at source.Span) {
	_, _ = l.stat(dir)
	if !l.reader.Boundary.Allows(l.reader.Files, dir) {
		l.notFollowed(at, unreadPath)
		return
	}
	entries, _ := l.reader.Files.ReadDir(dir) // What cannot be listed holds nothing to check.
	for _, e := range entries {
		path := filepath.Join(dir, e.Name)
		switch extension := filepath.Ext(e.Name); {
		case strings.HasPrefix(e.Name, "."):
		case !e.Type.IsDir():
			if extension == ".yaml" || extension == ".yml" {
				l.addFile(path, at)
			}
		case l.kustomizationIn(path) != "":
			l.addListed("resources", Listed{path, at})
		case !release.IsChart(l.reader.Files, path):
			l.addFolder(path, at)
		}
	}
}

// addFile adds the objects of a file that have one of the kinds.
func (l level) addFile(path string, at source.Span) bool {
	text, ok := l.text(path, at)
	if !ok || !l.mayHoldKinds(path, text) {
		return ok
	}
	for _, o := range resource.Objects(l.parse(path, text)) {
		if !l.isWanted(o) {
			continue
		}
		if l.objects++; l.objects > maxObjects {
			l.fail(at, tooLarge)
			break
		}
		l.names[o.Kind] = append(l.names[o.Kind], o.Name)
		l.Used = append(l.Used, o.Span(o.Node))
		l.list("resources", l.write(l.encode(o, l.mark(Part{Object: o}))))
	}
	return true
}

// mayHoldKinds spares the parse of most files, such as those with CRDs.
func (t *tree) mayHoldKinds(path string, text []byte) bool {
	isBlockYAML := bytes.HasPrefix(text, []byte("kind:")) || bytes.Contains(text, []byte("\nkind:"))
	return !isBlockYAML || len(t.sourceKinds) > 0 || t.builder.kinds.AppearIn(path, text)
}

func (t *tree) isWanted(o resource.Object) bool {
	isSource := t.sourceKinds[o.Kind] || (t.sourceKinds[""] && o.Kind != "List")
	return isSource || t.builder.kinds.Has(o)
}

// mayHave reports whether an object so far may have a name, which prefixes and suffixes may have made longer.
func (t *tree) mayHave(kind, name string) bool {
	return slices.ContainsFunc(t.names[kind], func(own string) bool { return strings.Contains(name, own) })
}
