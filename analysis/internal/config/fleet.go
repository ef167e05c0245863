package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Fleet is an entry of "fleets": one release for each file or folder that matches a pattern.
type Fleet struct {
	// Release may use the placeholders of Each in all its texts but the versions of Helm, Kubernetes and the APIs.
	Release
	// Each is a clean path with slashes, from the folder of the settings.
	Each        Pattern
	EachRange   source.Range
	OnlyFolders bool

	only, except []string
}

// LeavesOut reports whether a fleet's "only" or "except" rules out a file or folder.
func (c *Config) LeavesOut(f Fleet, path string) bool {
	isIncluded := len(f.only) == 0 || c.matchesFile(f.only, path)
	return !isIncluded || c.matchesFile(f.except, path)
}

func (p parser) fleet(n *values.Node) {
	var f Fleet
	before := len(p.Findings)
	known := p.releaseFields(&f.Release)
	known["each"] = func(n *values.Node) { p.fleetPattern(n, &f) }
	known["only"] = func(n *values.Node) { f.only = p.globs(n) }
	known["except"] = func(n *values.Node) { f.except = p.globs(n) }
	p.fields(n, known, "each", "chart")
	if f.Each != "" {
		texts := slices.Concat(f.Set, f.SetString, []*values.Node{n.Child("name"), n.Child("namespace"), n.Child("version"), f.Chart})
		for _, file := range f.Values {
			texts = append(texts, file.Node)
		}
		p.checkPlaceholders(texts, f.Each.Names())
	}
	// With a layer or a filter lost to a mistake, every release would raise false alarms.
	if len(p.Findings) == before {
		p.Fleets = append(p.Fleets, f)
	}
}

func (p parser) fleetPattern(n *values.Node, f *Fleet) {
	if p.text(n) == nil {
		return
	}
	each := Pattern(path.Clean(n.Text))
	switch literal := placeholder.ReplaceAllString(n.Text, ""); {
	case strings.ContainsAny(literal, "*?{}<>") || len(each.Names()) == 0:
		p.reject(n, "each must give a name to every part that varies, as in clusters/<cluster>/values.yaml")
	case path.IsAbs(n.Text) || filepath.IsAbs(n.Text):
		p.reject(n, "each must start at the folder of %s", FileName)
	case p.file(n) != "":
		f.Each, f.EachRange, f.OnlyFolders = each, n.Range, strings.HasSuffix(n.Text, "/")
	}
}

// checkPlaceholders reports each text, of which some may be nil, that has a placeholder with none of the names.
func (p parser) checkPlaceholders(texts []*values.Node, names []string) {
	for _, n := range texts {
		if n == nil {
			continue
		}
		for _, name := range Pattern(n.Text).Names() {
			if slices.Contains(names, name) {
				continue
			}
			advice := "it has <" + strings.Join(names, ">, <") + ">"
			if meant := nearest(name, names); meant != "" {
				advice = "did you mean <" + meant + ">?"
			}
			p.report(rangeOf(n), finding.Error, fmt.Sprintf("each has no <%s>: %s", name, advice), "")
		}
	}
}
