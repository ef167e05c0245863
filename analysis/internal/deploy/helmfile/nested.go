package helmfile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Limits on the nested state files of one file.
const (
	maxDepth  = 16
	maxNested = 10_000 // over all environments
)

var (
	unreadNested  = &values.Cause{Name: "nested helmfile that cannot be read", Cure: "name a file of the repository"}
	tooManyNested = &values.Cause{
		Name: fmt.Sprintf("helmfiles nested more than %d deep, or more than %d times", maxDepth, maxNested), Cure: "check the nested file itself",
	}
)

// A state file that another includes is read through that one, which offers it under these keys.
func baseKey(path string) tool.Key { return tool.Key{Kind: "helmfile base", Name: path} }

func nestedKey(path string) tool.Key { return tool.Key{Kind: "nested helmfile", Name: path} }

func loadedKey(path, environment string) tool.Key {
	return tool.Key{Kind: "helmfile that is loaded in " + environment, Name: path}
}

// cycleKey is offered for a file that includes itself. No other file may lead to it, so it is read on its own.
func cycleKey(path string) tool.Key { return tool.Key{Kind: "helmfile in a cycle", Name: path} }

// onAnyEnvironment is the name under which a file is offered once, whichever environment it is loaded in.
const onAnyEnvironment = "*"

func isOffered(r *tool.Reader, key tool.Key) bool {
	return !r.LinksOnly() && r.Workspace.IsOffered(key) && !r.Workspace.IsOffered(cycleKey(r.Path))
}

func isBase(r *tool.Reader) bool { return isOffered(r, baseKey(r.Path)) }

func isIncluded(r *tool.Reader) bool { return isOffered(r, nestedKey(r.Path)) }

// isIncludedIn reports whether another file covers an environment of the reader's. Any will do for a file that declares none.
func isIncludedIn(r *tool.Reader, environment string, declaresSome bool) bool {
	if !declaresSome {
		environment = onAnyEnvironment
	}
	return isOffered(r, loadedKey(r.Path, environment))
}

// nesting is how a state is included. It is zero for the file that helmfile is run on.
type nesting struct {
	parent *state
	// inherited lists the top-level keys that it takes from the parent.
	inherited []string
	selectors []node
}

func (n nesting) inherits(key string) bool { return slices.Contains(n.inherited, key) }

func (s *state) declareNested() {
	for i, item := range s.list("helmfiles") {
		at := item.at("path").or(item)
		for _, name := range s.nestedFiles(at) {
			s.Expand(fmt.Sprint(i, " ", name), s.instance(), func() {
				for _, input := range s.inputs {
					s.Need(tool.FileKey(input))
				}
				if path, isRead := s.include(at, name, nestedKey, unreadNested); isRead && s.mayNest(at, path) {
					s.declareChild(item, path)
				}
			})
		}
	}
}

// nestedFiles returns the files that a path, a pattern or a folder stands for.
func (s *state) nestedFiles(at node) (files []string) {
	name := at.text()
	if name == "" || isRemote(name) || filepath.IsAbs(name) {
		return []string{name}
	}
	matches := s.Glob(s.dir, name)
	if len(matches) == 0 && !skipsMissingFiles(s.field("missingFileHandler")) {
		return []string{name}
	}
	for _, path := range matches {
		if s.Files.IsDir(path) {
			files = slices.Concat(files, s.Glob(path, "*.y*ml"), s.Glob(path, "*.y*ml"+templateExtension))
		} else {
			files = append(files, path)
		}
	}
	return files
}

// mayNest reports a cycle, or a limit that is passed.
func (s *state) mayNest(at node, path string) bool {
	depth := 0
	for outer := s; outer != nil; outer = outer.parent {
		if depth++; s.Files.Resolve(outer.path) == s.Files.Resolve(path) {
			s.reportRefused(at.span(), filepath.Base(path)+" includes itself by way of this entry, so helmfile cannot load it")
			s.Offer(cycleKey(path), "")
			return false
		}
	}
	if s.states++; depth > maxDepth || s.states > maxNested {
		s.NotFollowed(at.span(), tooManyNested)
		return false
	}
	return true
}

func (s *state) declareChild(item node, path string) {
	child := s.newState(path, environment{name: s.name, isImplicit: s.isImplicit, isOneOfSeveral: s.isOneOfSeveral})
	child.nesting = nesting{parent: s, selectors: item.at("selectors").items()}
	if !item.at("selectors").exists() || item.at("selectorsInherited").isTrue() {
		child.selectors = s.selectors
	}
	for _, key := range item.at("inherits").items() {
		child.inherited = append(child.inherited, key.text())
	}
	if child.inherits("environments") {
		child.defaults, child.values, child.kubeContext = s.defaults, rendered.MergeUnlessNull(s.values, s.passed), s.kubeContext
	}
	passed := item.at("values").items()
	hasValues := len(passed) > 0 || child.inherits("environments")
	if !s.loads(path, hasValues) {
		return
	}
	parent := *s // The files that it passes are no inputs of its own releases.
	parent.inputs = slices.Clip(s.inputs)
	child.passed = valuesLoader{state: &parent, env: &child.environment, context: environment{name: s.name}}.merge(nil, passed)
	child.inputs = append(slices.Clip(parent.inputs), path)
	child.namedByOwnFields = slices.Clip(s.namedByOwnFields)
	s.Offer(loadedKey(path, s.name), "")
	s.Offer(loadedKey(path, onAnyEnvironment), "")
	child.read()
}

// loads reports whether a nested file is loaded in the state's environment. helmfile passes over one that does not declare it.
func (s *state) loads(path string, hasValues bool) bool {
	names, declared := s.environments(path)
	switch {
	case s.name == anyEnvironment, s.isImplicit:
		return len(declared) == 0 || hasValues || slices.Contains(declared, s.name)
	case s.name == defaultEnvironment, slices.Contains(names, s.name), slices.Contains(names, anyEnvironment):
		return true
	}
	return len(declared) == 0 && hasValues
}

// isSelected reports whether a release with the given labels passes the selectors of a nested file, such as "tier=web,name!=old".
func (n nesting) isSelected(labels map[string]*rendered.Data) bool {
	fails := func(condition string) bool {
		key, want, _ := strings.Cut(condition, "=")
		key, negated := strings.CutSuffix(key, "!")
		label := labels[key]
		return label.Cause() == nil && (label.Value() == any(want)) == negated
	}
	return len(n.selectors) == 0 || slices.ContainsFunc(n.selectors, func(selector node) bool {
		return selector.text() == "" || !slices.ContainsFunc(strings.Split(selector.text(), ","), fails)
	})
}
