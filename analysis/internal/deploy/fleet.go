package deploy

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxFleetPaths is how many files and folders may match each step of a fleet's pattern.
const maxFleetPaths = 5000

var tooLargeFleet = &values.Cause{Name: fmt.Sprintf("fleet with more than %d matches", maxFleetPaths), Cure: "split it into several with narrower patterns"}

// fleetReader reads one entry of "fleets".
type fleetReader struct {
	*tool.Reader
	doc      *tool.Doc
	settings *config.Config
	fleet    config.Fleet
	position int // among the fleets, which may share their text through an alias
}

// A match is a path that fits a fleet's pattern, or the first steps of it.
type match struct {
	path  string
	bound config.Bindings
}

func (r fleetReader) read() {
	matches := r.wantedMatches()
	if len(matches) == 0 && r.Wanted == nil {
		r.Report(finding.Finding{Code: finding.InvalidConfig, Severity: finding.Warning, Span: r.eachSpan(), Message: "nothing matches this pattern, so the fleet has no releases"})
	}
	var shared sharedFindings
	names := r.fleet.Each.Names()
	for _, m := range matches {
		var texts []string
		for _, name := range names {
			texts = append(texts, m.bound[name])
		}
		before := len(r.Findings)
		rel := configRelease(r.Reader, r.doc, r.fleet.Release, m.bound)
		rel.Instance, rel.ID.Instance = strings.Join(texts, "/"), fmt.Sprint("fleet ", r.position, " ", m.path)
		r.Add(rel)
		shared.add(rel.Instance, r.Findings[before:])
		r.Findings = r.Findings[:before]
	}
	r.Findings = append(r.Findings, shared.merged()...)
}

func (r fleetReader) eachSpan() source.Span {
	return source.Span{File: r.Path, Range: r.fleet.EachRange}
}

// wantedMatches returns the matches in the order of their paths. The path of a wanted file
// settles the placeholders in it, so that asking about one file does not list the whole fleet.
func (r fleetReader) wantedMatches() []match {
	if r.Wanted == nil {
		return r.matches(nil)
	}
	found := map[string]match{}
	for _, file := range r.fleet.Values {
		for _, key := range r.Wanted {
			for _, m := range r.matchesListing(file, key.Name) {
				found[m.path] = m
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b match) int { return strings.Compare(a.path, b.path) })
}

// matchesListing returns the matches for which an item of "values" is the wanted file.
func (r fleetReader) matchesListing(file config.ValuesFile, wanted string) []match {
	isWanted := func(bound config.Bindings) bool {
		return release.Resolve(r.Dir(), config.Pattern(file.Text).Fill(bound)) == wanted
	}
	listed := wanted
	if relative, err := filepath.Rel(r.Dir(), wanted); err == nil && !filepath.IsAbs(file.Text) {
		listed = relative
	}
	pattern := config.Pattern(path.Clean(file.Text))
	bound, fits := pattern.Matcher(nil)(filepath.ToSlash(listed))
	if !fits {
		return nil
	}
	// Two placeholders in one name, as in <app>-<env>.yaml, can split it in several ways.
	for step := range strings.SplitSeq(string(pattern), "/") {
		if names := config.Pattern(step).Names(); len(names) > 1 {
			maps.DeleteFunc(bound, func(name, _ string) bool { return slices.Contains(names, name) })
		}
	}
	return slices.DeleteFunc(r.matches(bound), func(m match) bool { return !isWanted(m.bound) })
}

// matches returns those that agree with the given bindings.
func (r fleetReader) matches(given config.Bindings) []match {
	reached := []match{{path: r.Dir()}}
	for step := range strings.SplitSeq(string(r.fleet.Each), "/") {
		var next []match
		for _, parent := range reached {
			if next = append(next, r.children(parent, config.Pattern(step), given)...); len(next) > maxFleetPaths {
				r.NotFollowed(r.eachSpan(), tooLargeFleet)
				next = next[:maxFleetPaths]
				break
			}
		}
		reached = next
	}
	return slices.DeleteFunc(reached, func(m match) bool {
		return r.settings.LeavesOut(r.fleet, m.path) || !r.exists(m)
	})
}

// exists reports whether a match is there. The index takes each for granted, so that it
// need not watch every folder of tenants/<tenant>/values.yaml whenever it is asked about one.
func (r fleetReader) exists(m match) bool {
	if r.LinksOnly() {
		r.Need(tool.FileKey(m.path))
		return true
	}
	info, err := r.Files.Stat(m.path)
	return err == nil && (info.Type.IsDir() || !r.fleet.OnlyFolders)
}

// children returns the names in a folder that fit one step of the pattern. They need not exist.
func (r fleetReader) children(parent match, step config.Pattern, given config.Bindings) (found []match) {
	if len(step.Names()) == 0 {
		return []match{{filepath.Join(parent.path, string(step)), parent.bound}}
	}
	names := []string{step.Fill(given)}
	if isSettled := len(config.Pattern(names[0]).Names()) == 0; !isSettled {
		names = r.list(parent.path)
	}
	fit := step.Matcher(parent.bound)
	for _, name := range names {
		if bound, fits := fit(name); fits {
			found = append(found, match{filepath.Join(parent.path, name), bound})
		}
	}
	return found
}

func (r fleetReader) list(dir string) (names []string) {
	r.DependOn(dir)
	if !r.Boundary.Allows(r.Files, dir) {
		return nil
	}
	entries, _ := r.Files.ReadDir(dir) // A file, or a folder that cannot be listed, holds no match.
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

// sharedFindings makes one finding of those that the releases of a fleet have in one place.
type sharedFindings []sharedFinding

type sharedFinding struct {
	finding.Finding
	instances []string
}

func (s *sharedFindings) add(instance string, findings []finding.Finding) {
	for _, f := range findings {
		i := slices.IndexFunc(*s, func(o sharedFinding) bool { return o.Span == f.Span && o.Code == f.Code && o.Severity == f.Severity })
		if i < 0 {
			i, *s = len(*s), append(*s, sharedFinding{Finding: f})
		}
		(*s)[i].instances = append((*s)[i].instances, instance)
	}
}

func (s sharedFindings) merged() (findings []finding.Finding) {
	for _, f := range s {
		f.Message += " (for " + f.instances[0]
		if others := len(f.instances) - 1; others > 0 {
			f.Message += fmt.Sprintf(", and likewise for %d more", others)
		}
		f.Message += ")"
		findings = append(findings, f.Finding)
	}
	return findings
}
