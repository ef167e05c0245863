// Package helmfile works out the releases of helmfile's state files, in each of their environments.
package helmfile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/rendered"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

const (
	templateExtension  = ".gotmpl"
	defaultEnvironment = "default"
	// anyEnvironment stands for one whose name is known only when helmfile is run.
	anyEnvironment  = ""
	maxEnvironments = 1000
)

var (
	// secretReference matches what helmfile looks up in a secret store.
	secretReference = []tool.Placeholder{{
		Sign: "ref+", Pattern: lazyregexp.New(`(?:secret)?ref\+\w+://[^\s"']*`),
		Cause: &values.Cause{Name: "secret in a vault", Encrypted: true},
	}}
	// ownDialect is that of the YAML that helmfile reads itself, and helmDialect that of the files which it passes on.
	ownDialect  = tool.Dialect{Placeholders: secretReference, YAML12: true}
	helmDialect = tool.Dialect{Placeholders: secretReference}

	chartLine = lazyregexp.New(`(?m)(?:^[ -]+|[{,] *)chart: *[^\s#]`)
)

var (
	unreadKey           = &values.Cause{Name: "helmfile setting that is not followed", Cure: "check the output of helmfile write-values"}
	unnamedEnvironment  = &values.Cause{Name: "helmfile environment whose name is not written", Cure: "name it with --environment"}
	undeclaredChoice    = &values.Cause{Name: "helmfile that lacks the chosen environment", Cure: "give --environment one that it declares"}
	tooManyEnvironments = &values.Cause{Name: fmt.Sprintf("helmfile with more than %d environments", maxEnvironments), Cure: "choose one with --environment"}
)

// Tool is helmfile. A chart may have a value named "releases", so its files resemble values.
var Tool = tool.Tool{
	Name: "helmfile", FileNames: []string{"*.yaml", "*.yml", "*" + templateExtension},
	Takes: mayBeState, Read: read, ResemblesValues: true,
}

// mayBeState reports whether a file may be a state file. One that another includes can have any name.
func mayBeState(path string, text []byte) bool {
	name := strings.TrimSuffix(filepath.Base(path), templateExtension)
	isYAML := filepath.Ext(name) == ".yaml" || filepath.Ext(name) == ".yml" || name == "helmfile"
	if !isYAML || strings.HasPrefix(name, "helmwave") { // helmwave's files look alike, and mean something else.
		return false
	}
	hasKey := func(key string) bool {
		return bytes.HasPrefix(bytes.TrimPrefix(text, []byte("\ufeff")), []byte(key+":")) || bytes.Contains(text, []byte("\n"+key+":"))
	}
	switch {
	case hasKey("helmfiles"), isFoundByHelmfile(path) && hasKey("bases"):
		return true
	case strings.Contains(path, "helmfile"), hasKey("bases"):
		return hasKey("releases")
	}
	return hasKey("releases") && chartLine.Match(text)
}

// isFoundByHelmfile reports whether a file is named like one that helmfile is run on, and so not like a base.
func isFoundByHelmfile(path string) bool {
	return strings.HasPrefix(filepath.Base(path), "helmfile") || filepath.Base(filepath.Dir(path)) == "helmfile.d"
}

func read(r *tool.Reader, _ []byte) {
	if isBase(r) {
		return
	}
	run := &run{
		Reader: r, files: map[string][]byte{}, parsed: map[string]*tool.Doc{}, helpers: map[string][]string{},
		plainValues: map[string]plainValues{},
	}
	names, declared := run.environments(r.Path)
	if len(names) > maxEnvironments {
		names = names[:maxEnvironments]
		r.NotFollowed(source.Span{File: r.Path}, tooManyEnvironments)
	}
	if len(names) == 0 && !isIncluded(r) {
		r.NotFollowed(source.Span{File: r.Path}, undeclaredChoice)
	}
	for _, name := range names {
		env := environment{name: name, isImplicit: len(declared) == 0 && name == defaultEnvironment, isOneOfSeveral: len(declared) > 1}
		r.Expand(name, env.instance(), func() {
			if !isIncludedIn(r, name, len(declared) > 0) {
				run.newState(r.Path, env).read()
			}
		})
	}
}

// run is the reading of one state file, with all that it includes.
type run struct {
	*tool.Reader
	files   map[string][]byte    // the state files
	parsed  map[string]*tool.Doc // the state files as YAML
	helpers map[string][]string  // by folder
	// plainValues holds the files of values that are no templates, as each environment and branch loads them again.
	plainValues map[string]plainValues
	states      int // how many nested ones have been loaded
}

// environments returns the environments to read a state file in, and those that it declares.
func (r *run) environments(path string) (names, declared []string) {
	// The default environment may be no real one, so nothing that is wrong with it is reported.
	scratch := *r
	scratch.Reader = scratchOf(r.Reader)
	s := scratch.newState(path, environment{name: defaultEnvironment})
	s.load()
	r.Dependencies, r.Offers = append(r.Dependencies, scratch.Dependencies...), append(r.Offers, scratch.Offers...)

	declared, takesAnyName := s.declaredEnvironments()
	names = slices.Clone(declared)
	switch {
	case takesAnyName:
		names = append(names, r.Choices.Environment)
	case len(names) == 0:
		names = append(names, defaultEnvironment)
	}
	if chosen := r.Choices.Environment; chosen != "" {
		if slices.Contains(names, chosen) || chosen == defaultEnvironment {
			return []string{chosen}, declared
		}
		return nil, declared
	}
	return names, declared
}

// scratchOf returns a reader whose findings and links do not reach r.
func scratchOf(r *tool.Reader) *tool.Reader {
	scratch := *r
	scratch.Findings, scratch.Gaps, scratch.Links = nil, nil, tool.Links{}
	return &scratch
}

// read declares the releases of a state, and then those that each branch of an unknown condition adds or changes.
func (s *state) read() {
	unloaded, known := *s, map[string]bool{}
	rendered.EachBranch(func(b *rendered.Branch) {
		if !b.IsAlternative() {
			s.branch = b
			s.load()
			s.declare()
			return
		}
		if len(known) == 0 {
			for _, n := range s.list("releases") {
				known[s.entryText(n)] = true
			}
		}
		other := unloaded
		other.branch = b
		b.Expand(s.Reader, "", s.instance(), func() {
			other.load()
			for _, n := range other.list("releases") {
				if !known[other.entryText(n)] {
					s.Declare(func() { other.entry(n).declare() })
				}
			}
		})
	})
}

// declare adds the releases of a loaded state, and those of the states within it.
func (s *state) declare() {
	s.reportText()
	if s.lacksValues && s.isOneOfSeveral {
		return // helmfile refuses this environment, and installs nothing in it.
	}
	for _, n := range s.list("releases") {
		s.Declare(func() { s.entry(n).declare() })
	}
	s.declareNested()
	s.reportUnreadValues()
}
