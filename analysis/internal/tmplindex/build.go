package tmplindex

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
)

// Build indexes a loaded chart with its subcharts. It takes the chart before
// dependency processing, so that disabled ones count, and does not change it.
// The top chart's own values come in through [Index.With].
//
// A missing subchart is opaque, and a template that does not parse makes its chart's values escape.
func Build(c *chart.Chart, storage Storage) *Index {
	p, base, parsed := loadOrRun(c, storage)
	var defaults []snippet
	for _, u := range p.units[1:] {
		defaults = appendSnippets(defaults, u.values.steps(), u.defaults)
		u.defaults = nil
	}
	in := newInterp(p, parsed)
	in.earlier = p.memory
	x := newCore(p, base).index(sortSnippets(defaults), in)
	// Parse trees take several times the memory of the index. Templates in
	// values will call helpers again, but hardly ever a rendered file.
	for _, f := range p.roots {
		release(f.text)
	}
	return x
}

// loadOrRun returns the program of a chart with its base table, and the parses that those took.
func loadOrRun(c *chart.Chart, storage Storage) (*program, *table, map[*file]*Template) {
	p, stored := load(c), &table{}
	entry := p.entry(storage.Disk)
	if entry.Load(func(c *diskcache.Codec) { p.code(c, stored) }) {
		return p, stored, map[*file]*Template{}
	}
	p = load(c) // a failed read may have changed it
	parsed := p.parseTemplates()
	base := p.run(parsed)
	if entry == nil {
		return p, base, parsed
	}
	mayHaveRunValues := slices.ContainsFunc(p.units, func(u *unit) bool {
		return slices.ContainsFunc(u.files, func(f *file) bool { return parsed[f] != nil && storage.MayHoldValues(f.name) })
	})
	if !mayHaveRunValues {
		entry.Store(func(c *diskcache.Codec) { p.code(c, base) })
	}
	return p, base, parsed
}

// run returns what the templates do with the values. It adds any other text that it runs to parsed.
func (p *program) run(parsed map[*file]*Template) *table {
	in, frames := renderAll(p, parsed, nil)
	if in.memory.wanted && !in.gaveUp {
		p.memory = in.memory
		_, frames = renderAll(p, parsed, nil)
	}

	t := newTabulator()
	rootsOf := map[*unit]rootSet{}
	for i, f := range p.roots {
		roots := onlyRoot(i)
		t.reach(frames[i], arrival{roots: roots, guards: enabling(f.chart), site: site{file: f}})
		for u := f.chart; u != nil; u = u.parent {
			rootsOf[u] = rootsOf[u].union(roots)
		}
	}
	for _, f := range p.broken {
		t.reach(escapeAll(f.chart.values, site{file: f}), arrival{roots: rootsOf[f.chart]})
	}
	for _, u := range p.units {
		if u.parent != nil {
			t.reach(dependencyFrame(u), arrival{roots: rootsOf[u]})
		} else if u.library || u.missing {
			// What reads a library's values is not here.
			t.reach(escapeAll(u.values, site{file: u.manifest}), arrival{})
		}
	}
	return t.build()
}

// renderAll returns a frame for each rendered file.
func renderAll(p *program, parsed map[*file]*Template, r *recorder) (*interp, []*frame) {
	in := newInterp(p, parsed)
	in.earlier, in.recorder = p.memory, r
	frames := make([]*frame, len(p.roots))
	for i, f := range p.roots {
		frames[i] = in.render(f)
	}
	return in, frames
}

func escapeAll(p path, s site) *frame {
	return &frame{facts: []fact{{path: p, site: s, depth: escaping}}}
}

// enabling returns the guard of all the files of a chart.
func enabling(u *unit) *guard {
	if u.parent == nil {
		return nil
	}
	outer := enabling(u.parent)
	if switches := switchesOf(u); len(switches) > 0 {
		return outer.and([]setting{{switches[0].path, true}})
	}
	return outer
}

// A switchKey is a value that turns a subchart on or off.
type switchKey struct {
	path path
	text string // as Chart.yaml has it
}

func switchesOf(u *unit) []switchKey {
	if u.dependency == nil {
		return nil
	}
	var switches []switchKey
	for condition := range strings.SplitSeq(u.dependency.Condition, ",") {
		// Helm never finds a path that has a space before it, but the chart means it to.
		if condition = strings.TrimSpace(condition); condition != "" {
			switches = append(switches, switchKey{dotted(u.parent.values, condition), condition})
		}
	}
	for _, tag := range u.dependency.Tags {
		switches = append(switches, switchKey{valuesRoot.child("tags").child(keyStep(tag)), tag})
		if u.parent.parent != nil {
			switches = append(switches, switchKey{u.parent.values.child("tags").child(keyStep(tag)), tag})
		}
	}
	return switches
}

func dotted(p path, keys string) path {
	for key := range strings.SplitSeq(keys, ".") {
		if key != "" {
			p = p.child(keyStep(key))
		}
	}
	return p
}

// dependencyFrame returns what Helm itself does with values for the sake of a subchart.
func dependencyFrame(u *unit) *frame {
	manifest := u.parent.manifest
	entry := siteOfText(manifest, u.name())
	f := &frame{
		facts:   []fact{{path: u.values, site: entry}},
		aliases: []alias{{from: u.parent.values.child("global"), to: u.values.child("global")}},
	}
	if u.missing {
		f.facts[0].depth = escaping
	}
	for _, s := range switchesOf(u) {
		f.facts = append(f.facts, fact{path: s.path, site: siteOfText(manifest, s.text), use: Condition, depth: shallow, guards: enabling(u.parent)})
		f.aliases = append(f.aliases, alias{s.path, u.values, filesOnly}, alias{s.path, u.presence(), filesOnly})
	}
	if u.dependency == nil {
		return f
	}
	for _, imported := range u.dependency.ImportValues {
		var child, parent string
		switch imported := imported.(type) {
		case string:
			child = "exports." + imported
		case map[string]any:
			child, parent = fmt.Sprint(imported["child"]), fmt.Sprint(imported["parent"])
		case map[string]string:
			child, parent = imported["child"], imported["parent"]
		}
		f.aliases = append(f.aliases, alias{from: dotted(u.values, child), to: dotted(u.parent.values, parent)})
	}
	return f
}

// siteOfText finds text among the dependencies in a Chart.yaml, or else returns the start of the file.
func siteOfText(f *file, text string) site {
	isNamePart := func(i int) bool {
		return 0 <= i && i < len(f.text) && !strings.ContainsRune(" \t\r\n,[]{}'\"", rune(f.text[i]))
	}
	for from := max(bytes.Index(f.text, []byte("dependencies:")), 0); text != ""; from++ {
		i := bytes.Index(f.text[from:], []byte(text))
		if i < 0 {
			break
		}
		if from += i; !isNamePart(from-1) && !isNamePart(from+len(text)) {
			return site{file: f, start: int32(from), end: int32(from + len(text))}
		}
	}
	return site{file: f}
}
