package terraform

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// moduleKey is offered by a file that calls the module in dir.
func moduleKey(dir string) tool.Key { return tool.Key{Kind: "Terraform module", Name: dir} }

var (
	moduleBlock = regexp.MustCompile(`(?m)^\s*module\s`)
	localSource = regexp.MustCompile(`(?m)\bsource\s*=\s*"(\.\.?/[^"]*)"`)
	// aboutHelm matches the source or the name of an argument of a module that probably installs a chart.
	aboutHelm = regexp.MustCompile(`(?i)helm|chart|blueprints-addon`)
)

// readCall records a module call as a gap, if the module may install a chart.
func readCall(r *tool.Reader, call *hclsyntax.Block) {
	address, _ := constant(attribute(call.Body, "source"))
	installs := aboutHelm.MatchString(address)
	for name := range call.Body.Attributes {
		installs = installs || aboutHelm.MatchString(name)
	}
	if strings.HasPrefix(address, ".") {
		dir := release.Resolve(r.Dir(), address)
		r.Offer(moduleKey(dir), "")
		installs = declaresRelease(r, dir, map[string]bool{})
	}
	if installs {
		r.NotFollowed(spanOf(call.DefRange()), moduleCall)
	}
}

// declaresRelease reports, without parsing, whether the module in dir or a local one that it calls mentions a release.
func declaresRelease(r *tool.Reader, dir string, seen map[string]bool) bool {
	if dir = r.Files.Resolve(dir); seen[dir] || !r.Boundary.Allows(r.Files, dir) {
		return false
	}
	seen[dir] = true
	r.DependOn(dir)
	entries, _ := r.Files.ReadDir(dir) // What cannot be read declares nothing.
	for _, e := range entries {
		path := filepath.Join(dir, e.Name)
		if !isConfiguration(path) {
			continue
		}
		r.DependOn(path)
		text, _ := r.Read(path)
		calls := func(m [][]byte) bool { return declaresRelease(r, release.Resolve(dir, string(m[1])), seen) }
		if mentionsRelease(text) || slices.ContainsFunc(localSource.FindAllSubmatch(text, -1), calls) {
			return true
		}
	}
	return false
}

// absence says what it means if the file or chart that e names is missing.
func (r resource) absence(e expression) tool.Absence {
	var startsAtModule, takesInput bool
	for _, reference := range r.follow(e).Variables() {
		name, _ := stepName(reference, 1)
		startsAtModule = startsAtModule || (reference.RootName() == "path" && name == "module")
		takesInput = takesInput || r.dependsOnVariable(reference, map[string]bool{})
	}
	// A relative path starts at the root module, which for a called module is another folder.
	isCalled := r.IsOffered(moduleKey(r.Dir())) || slices.Contains(strings.Split(strings.TrimPrefix(r.Dir(), r.Root), string(filepath.Separator)), "modules")
	switch {
	case takesInput || r.overridden:
		return tool.MayBeElsewhere
	case isCalled && !startsAtModule:
		return tool.FailsIfMisspelt
	}
	return tool.Fails
}

// dependsOnVariable reports whether a reference is to a variable, or to a local that is made from one.
func (m *module) dependsOnVariable(reference hcl.Traversal, seen map[string]bool) bool {
	name, _ := stepName(reference, 1)
	if reference.RootName() != "local" || m.locals[name] == nil || seen[name] {
		return reference.RootName() == "var"
	}
	seen[name] = true
	return slices.ContainsFunc(m.locals[name].Variables(), func(inner hcl.Traversal) bool { return m.dependsOnVariable(inner, seen) })
}
