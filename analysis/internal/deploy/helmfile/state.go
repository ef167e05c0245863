package helmfile

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var unreadBase = &values.Cause{Name: "helmfile base that cannot be read", Cure: "name a file of the repository"}

// state is a state file with its bases, in one environment.
type state struct {
	*run
	environment
	path, dir string
	nesting
	// branch is the way through the templates of the state and its bases.
	branch *rendered.Branch

	// parts holds the documents between two lines of "---", after those of their bases.
	parts [][]node
	docs  []*rendered.Doc
	// inputs are the files, apart from the one that helmfile is run on, that all releases are worked out from.
	inputs []string
	// hasUnreadBase reports that a base may declare environments or templates that cannot be seen.
	hasUnreadBase bool
	// namedByOwnFields holds a test for each file: whether it names a key other than in the values of a release.
	namedByOwnFields []func(key string) bool
}

func (r *run) newState(path string, env environment) *state {
	return &state{run: r, path: path, dir: filepath.Dir(path), environment: env}
}

// load reads the parts in turn. Each is rendered with the values that those before it have loaded.
func (s *state) load() { s.parts = s.loadFile(s.path, &s.environment) }

func (s *state) loadFile(path string, env *environment) (parts [][]node) {
	text, err := s.textOf(path)
	if err != nil {
		return nil
	}
	s.namedByOwnFields = append(s.namedByOwnFields, rendered.NamedOutside(text, source.Range{End: len(text)}, func() []source.Range { return s.valuesIn(path) }))
	add := func(roots []node) {
		roots = append(s.loadBases(path, roots, *env), roots...)
		s.loadValues(env, roots, path == s.path)
		parts = append(parts, roots)
	}
	if doc := s.plainDoc(path, text); doc != nil {
		for _, root := range s.rootsOf(rendered.Plain(doc)) {
			add([]node{root})
		}
		return parts
	}
	for _, part := range splitParts(text) {
		add(s.rootsOf(s.renderPart(path, text, part, *env)))
	}
	return parts
}

func (r *run) textOf(path string) ([]byte, error) {
	if text, known := r.files[path]; known {
		return text, nil
	}
	text, err := r.Read(path)
	if err == nil {
		r.files[path] = text
		offerNames(r.Reader, text)
	}
	return text, err
}

// plainDoc returns a state file that is not rendered, and otherwise nil. Versions before 1.0 render any state file. So one that is
// YAML only after that is rendered here too, and in any other, braces in a string may or may not reach Helm.
func (r *run) plainDoc(path string, text []byte) *tool.Doc {
	doc, known := r.parsed[path]
	if known || filepath.Ext(path) == templateExtension {
		return doc
	}
	if doc = r.Parse(path, text, ownDialect); doc.YAML.Err != nil && bytes.Contains(text, []byte("{{")) {
		doc = nil
	} else {
		doc.Templated = true
	}
	r.parsed[path] = doc
	return doc
}

var separator = lazyregexp.New(`\n---\r?\n`)

func splitParts(text []byte) (parts []source.Range) {
	start := 0
	for _, m := range separator.FindAllIndex(text, -1) {
		parts = append(parts, source.Range{Start: start, End: m[0] + 1})
		start = m[1]
	}
	return append(parts, source.Range{Start: start, End: len(text)})
}

func (s *state) renderPart(path string, text []byte, part source.Range, env environment) *rendered.Doc {
	render := func() *rendered.Doc {
		scope := s.scope(s.dir, env.data())
		scope.Branch = s.branch
		return scope.Part(path, text, part, ownDialect)
	}
	doc := render()
	if filepath.Ext(path) == templateExtension {
		return doc
	}
	// Versions before 1.0 render a part twice, so that it can read its own environments.
	s.loadValues(&env, []node{{doc, doc.Root()}}, false)
	return render()
}

func (s *state) rootsOf(doc *rendered.Doc) (roots []node) {
	s.docs = append(s.docs, doc)
	for _, d := range doc.YAML.Documents {
		roots = append(roots, node{doc, d.Root})
	}
	return roots
}

// scope returns that of a template in a folder.
func (s *state) scope(dir string, data map[string]*rendered.Data) rendered.Scope {
	return rendered.Scope{Reader: s.Reader, Tool: gotemplate.Helmfile, Data: rendered.Map(data), Dir: dir, Helpers: s.helpersIn(dir), IsShared: s.isShared}
}

// helpersIn returns the text of the files whose definitions the templates in a folder may use.
func (s *state) helpersIn(dir string) []string {
	if _, known := s.helpers[dir]; !known {
		s.helpers[dir] = nil
		for _, path := range s.Glob(dir, helperNames) {
			text, _ := s.Read(path) // The calls of a definition that is lost are unknown.
			s.helpers[dir] = append(s.helpers[dir], string(text))
		}
	}
	return s.helpers[dir]
}

// isShared reports whether a key of the environment's values may also decide one of helmfile's own fields, such as a version.
func (s *state) isShared(key string) bool {
	return slices.ContainsFunc(s.namedByOwnFields, func(names func(string) bool) bool { return names(key) })
}

// valuesIn returns where a file gives values to its releases and templates.
func (s *state) valuesIn(path string) (ranges []source.Range) {
	for _, root := range slices.Concat(s.parts...) {
		for _, spec := range slices.Concat(root.at("releases").items(), root.at("templates").entries()) {
			for _, key := range []string{"values", "valuesTemplate", "set", "setString", "setTemplate"} {
				if n := spec.at(key); n.exists() && n.doc.Text.File == path {
					ranges = append(ranges, n.span().Range)
				}
			}
		}
	}
	return ranges
}

// loadBases returns the documents of the bases that a part of a file lists.
func (s *state) loadBases(file string, roots []node, env environment) (bases []node) {
	for _, item := range itemsOf(roots, "bases") {
		if file != s.path || release.Resolve(s.dir, item.text()) == file {
			s.reportRefused(item.span(), "helmfile refuses a base that has bases of its own")
			continue
		}
		path, isRead := s.include(item, item.text(), baseKey, unreadBase)
		if !isRead {
			s.hasUnreadBase = true
			continue
		}
		s.inputs = append(s.inputs, path)
		own := env // What one base loads is hidden from the next.
		bases = append(bases, slices.Concat(s.loadFile(path, &own)...)...)
	}
	return bases
}

// include links a state file that another names, and offers it under a key. It reports whether the file can be read.
func (s *state) include(at node, name string, key func(string) tool.Key, unread *values.Cause) (path string, isRead bool) {
	if name != "" && !isRemote(name) {
		path = release.Resolve(s.dir, name)
		s.DependOn(path)
		s.Need(tool.FileKey(path))
		if _, err := s.textOf(path); err == nil {
			s.Offer(key(path), "")
			return path, true
		}
		if s.isPathCertain() {
			s.RequirePath(at.span(), filepath.Base(path), path)
		}
	}
	s.NotFollowed(at.span(), unread)
	s.Offer(readsAll, "")
	return path, false
}

func isRemote(path string) bool { return strings.Contains(path, "://") || strings.Contains(path, "::") }

// isPathCertain reports whether helmfile looks a path up just where we do. That in a base starts
// at a file that may be out of sight, and that in a branch of an unknown condition may never be used.
func (s *state) isPathCertain() bool {
	return !s.branch.IsAlternative() && (s.parent != nil || isFoundByHelmfile(s.path))
}

func (s *state) reportRefused(at source.Span, message string) {
	s.Report(finding.Finding{Code: finding.HostSyntax, Severity: finding.Error, Span: at, Message: message})
}

// reportText reports what is wrong with the text of the state, and what it hides.
func (s *state) reportText() {
	for _, doc := range s.docs {
		if filepath.Ext(doc.Text.File) == templateExtension {
			doc.ReportBroken(s.Reader)
		}
		s.ReportSyntax(doc.Doc)
		s.ReportTemplate(doc.Doc)
	}
	var earlier []node
	for _, roots := range s.parts {
		releases := itemsOf(roots, "releases")
		if len(releases) == 0 {
			continue
		}
		// A part may list the same base again.
		if len(earlier) > 0 && !slices.ContainsFunc(releases, func(n node) bool { return n.span() == earlier[0].span() }) {
			s.Report(finding.Finding{
				Code: finding.IgnoredValues, Severity: finding.Warning, Span: earlier[0].doc.KeySpan(earlier[0].Parent),
				Message: "helmfile drops these releases, as those after a later --- replace them: list them all in one part",
			})
		}
		earlier = releases
	}
}

func itemsOf(roots []node, keys ...string) (items []node) {
	for _, root := range roots {
		items = append(items, root.at(keys...).items()...)
	}
	return items
}

// list returns the items of a list. Those of a part join those of its bases, and replace those of earlier parts.
func (s *state) list(keys ...string) []node {
	for _, roots := range slices.Backward(s.parts) {
		if items := itemsOf(roots, keys...); len(items) > 0 {
			return items
		}
	}
	if s.inherits(keys[0]) {
		return s.parent.list(keys...)
	}
	return nil
}

// field returns what the last document to set it has at the given keys.
func (s *state) field(keys ...string) node {
	for _, roots := range slices.Backward(s.parts) {
		for _, root := range slices.Backward(roots) {
			if n := root.at(keys...); n.isSet() {
				return n
			}
		}
	}
	if s.inherits(keys[0]) {
		return s.parent.field(keys...)
	}
	return node{}
}

// hidesParts reports whether the state may have releases or templates that cannot be seen.
func (s *state) hidesParts() bool {
	return s.hasUnreadBase || slices.ContainsFunc(slices.Concat(s.parts...), func(root node) bool { return root.doc.WhyIncomplete(root.Node) != nil })
}
