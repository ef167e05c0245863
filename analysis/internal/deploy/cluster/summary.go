package cluster

import (
	"iter"
	"maps"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// summary is what one cluster adds to the deployments, arranged for look-up. It is immutable.
type summary struct {
	cluster *cluster
	// built holds the resources, generators and patches that its builds use.
	built map[source.Span]bool
	// unchanged holds those of Argo CD that are installed once and as they are written, and so need no install.
	unchanged  map[source.Span]bool
	links      map[installKey]*links
	needing    map[tool.Key][]*Install
	dependents map[string][]*Install
	findings   map[string][]finding.Finding
	gaps       map[string][]release.Gap
	// managed holds the top folders of the repository from which it is applied, if it is bootstrapped.
	managed  map[string]bool
	versions map[string]uint64 // of the inputs
}

// summarize takes a function that counts the installs of a resource on all clusters.
func (e *evaluation) summarize(c *cluster, installsOf func(source.Span) int) *summary {
	s := &summary{
		cluster: c, versions: maps.Clone(c.inputs),
		built: map[source.Span]bool{}, unchanged: map[source.Span]bool{}, needing: map[tool.Key][]*Install{}, dependents: map[string][]*Install{},
		links: map[installKey]*links{}, findings: map[string][]finding.Finding{}, gaps: map[string][]release.Gap{}, managed: map[string]bool{},
	}
	s.report(c.findings, c.gaps)
	for _, a := range c.applied {
		s.report(a.Findings, a.Gaps)
		for _, at := range a.Used {
			s.built[at] = true
		}
	}
	if c.isBootstrapped {
		root := e.NewReader(c.rootFile).Root
		for _, a := range c.applied {
			s.managed[topFolder(root, a.dir)] = true
		}
	}
	for _, in := range c.installs {
		if in.isUnchangedApplication() && installsOf(in.place()) == 1 {
			s.unchanged[in.place()] = true
		} else {
			s.addInstall(in, e.linksOf(in))
		}
	}
	return s
}

// topFolder returns the folder right below root that holds dir.
func topFolder(root, dir string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(dir, root+string(filepath.Separator)), string(filepath.Separator))
	return filepath.Join(root, first)
}

func (s *summary) addInstall(in *Install, l *links) {
	s.links[in.installKey()] = l
	maps.Copy(s.versions, l.versions)
	for _, key := range l.needs {
		s.needing[key] = append(s.needing[key], in)
	}
	for _, path := range l.dependencies {
		s.dependents[path] = append(s.dependents[path], in)
	}
}

func (s *summary) report(findings []finding.Finding, gaps []release.Gap) {
	for _, f := range findings {
		s.findings[f.File] = append(s.findings[f.File], f)
	}
	for _, gap := range gaps {
		s.gaps[gap.File] = append(s.gaps[gap.File], gap)
	}
}

// keys yields each file and object that the summary says something about. One may come several times.
func (s *summary) keys() iter.Seq[tool.Key] {
	return func(yield func(tool.Key) bool) {
		for key := range s.needing {
			if !yield(key) {
				return
			}
		}
		// The files of the resources are among the inputs.
		for _, paths := range []iter.Seq[string]{maps.Keys(s.versions), maps.Keys(s.dependents), maps.Keys(s.findings), maps.Keys(s.gaps)} {
			for path := range paths {
				if !yield(tool.FileKey(path)) {
					return
				}
			}
		}
	}
}
