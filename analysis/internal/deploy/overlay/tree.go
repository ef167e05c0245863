package overlay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	remoteBase  = &values.Cause{Name: "remote base", Cure: "keep a copy in the repository, and list that"}
	unreadPath  = &values.Cause{Name: "path in a kustomization that cannot be read", Cure: "correct it, or give --root a folder that holds it too"}
	refusedStep = &values.Cause{Name: "step that Kustomize refuses", Cure: "run kustomize build to see why"}
)

// plan says what goes into a copy. A step is a resource, generator, patch, operation or replacement. They count from 1.
type plan struct {
	// sourceKinds are the further kinds that replacements read. The kind "" stands for all.
	sourceKinds map[string]bool
	refused     map[int]error
	lastStep    int
}

// tree is the copy in memory of a kustomization and all that it includes.
type tree struct {
	*Build
	plan
	builder *Builder
	reader  resource.Reader // collects the findings
	at      source.Span

	copies    map[string][]byte // by the paths that Kustomize sees
	marked    [][]Part
	resources []Part              // and generators, so far
	names     map[string][]string // of those, by kind
	charts    []*Object
	stack     []string // the folders that are being read

	// lacksParts reports that the real build has objects or changes so far that the copy has not.
	lacksParts   bool
	mayLackFiles bool
	whyFailed    release.Gap

	steps, kustomizations, duplications int
}

func newTree(b *Builder, r resource.Reader, p plan) *tree {
	own := *r.Reader
	own.Findings, own.Links, r.Reader = nil, tool.Links{}, &own
	return &tree{
		Build: &Build{Inputs: map[string]uint64{}}, plan: p, builder: b, reader: r,
		copies: map[string][]byte{}, names: map[string][]string{},
	}
}

func (t *tree) notFollowed(at source.Span, cause *values.Cause) {
	t.Gaps, t.lacksParts = append(t.Gaps, release.Gap{Span: at, Cause: cause}), true
}

func (t *tree) fail(at source.Span, cause *values.Cause) {
	if !t.Failed {
		t.notFollowed(at, cause)
		t.Failed, t.whyFailed = true, release.Gap{Span: at, Cause: cause}
	}
}

func (t *tree) reportError(at source.Span, message string) {
	t.reader.Report(finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: at, Message: message})
}

func (t *tree) requirePath(at source.Span, name, path string) {
	if !t.mayLackFiles {
		t.reader.RequirePath(at, name, path)
	}
}

// step is what there is to say if Kustomize refuses a step.
type step struct {
	at      source.Span
	message string // "" if the real build may well accept it
	// changes reports that the step changes other objects, namely those that selector matches.
	changes  bool
	selector any
}

// admits counts a step, and reports whether it goes into the copy.
func (l level) admits(s step) bool {
	if l.steps++; l.steps > l.lastStep || l.refused[l.steps] == nil {
		return l.steps <= l.lastStep
	}
	if s.changes && isClashOfShapes(l.refused[l.steps]) {
		s.message = "Kustomize cannot apply this: where it has a map, a list or a single value, its target has one of the others"
	}
	if s.message != "" && !l.lacksParts {
		l.reportError(s.at, s.message)
	}
	if l.notFollowed(s.at, refusedStep); s.changes {
		l.hide(s.selector, s.at, refusedStep)
	}
	return false
}

// level is the copy of one kustomization.
type level struct {
	*tree
	name string // of its folder in memory
	dir  string
	// namespace is that of the kustomization, or else of the nearest overlay that has one.
	namespace string
	fields    values.Map
}

const rootName = "k0"

func (t *tree) newLevel(dir, namespace string) level {
	t.kustomizations++
	return level{tree: t, name: fmt.Sprintf("k%d", t.kustomizations-1), dir: dir, namespace: namespace, fields: values.Map{}}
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

// stat records an input of the build.
func (t *tree) stat(path string) (source.Info, error) {
	info, err := t.builder.file(t.reader, path).stat()
	t.Inputs[path] = info.Version
	return info, err
}

func (t *tree) exists(path string) bool {
	_, err := t.stat(path)
	return err == nil
}

func (t *tree) isFolder(path string) bool {
	info, _ := t.stat(path)
	return info.Type.IsDir()
}

func (t *tree) read(path string) ([]byte, error) {
	_, _ = t.stat(path) // Reading tells what is wrong.
	return t.builder.file(t.reader, path).read()
}

// text returns the text of a listed file, or reports that it cannot be read.
func (t *tree) text(path string, at source.Span) ([]byte, bool) {
	text, err := t.read(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.requirePath(at, filepath.Base(path), path)
	}
	if err != nil {
		t.notFollowed(at, unreadPath)
	} else if cause := tool.WhyUnreadable(text); cause != nil {
		t.notFollowed(at, cause)
		return nil, false
	}
	return text, err == nil
}

// dialect is that of the manifests which Kustomize reads. It takes yes and on for strings.
var dialect = tool.Dialect{Placeholders: resource.Dialect.Placeholders, YAML12: true}

// parse is for a file that has been read.
func (t *tree) parse(path string) *tool.Doc {
	doc := t.builder.file(t.reader, path).parse()
	t.inspect(doc)
	return doc
}

// inspect reports the syntax error of a document, and notes if a part of it is hidden.
func (t *tree) inspect(doc *tool.Doc) {
	t.reader.ReportSyntax(doc)
	t.lacksParts = t.lacksParts || doc.YAML.Err != nil || doc.Text.HasHole()
}

func listedIn(k resource.Object, field string) (listed []Listed) {
	for _, n := range tool.Items(k.Node, field) {
		listed = append(listed, Listed{k.String(n), k.Span(n)})
	}
	return listed
}

// remotePath matches a URL, user@host:path, and a path that begins with github.com.
var remotePath = lazyregexp.New(`://|^git::|^[\w.-]+@[\w.-]+[:/]|^github\.com[/:]`)

// locate returns the path of an entry, or reports why it has none.
func (l level) locate(listed Listed) (string, bool) {
	switch {
	case remotePath.MatchString(listed.Path):
		l.notFollowed(listed.At, remoteBase)
	case listed.Path == "":
		l.notFollowed(listed.At, unreadPath)
	default:
		return release.Resolve(l.dir, listed.Path), true
	}
	return "", false
}

func (l level) listedText(listed Listed) (path string, text []byte, ok bool) {
	if path, ok = l.locate(listed); ok {
		text, ok = l.text(path, listed.At)
	}
	return path, text, ok
}

// listedDoc returns the parse of a listed file, or nil if it cannot be read.
func (l level) listedDoc(listed Listed) *tool.Doc {
	if path, _, ok := l.listedText(listed); ok {
		return l.parse(path)
	}
	return nil
}
