package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// Rules lists the rules, one on a line.
func Rules(rules []analysis.Rule, c terminal.Color) string {
	widest := 0
	for _, r := range rules {
		widest = max(widest, len(r.Code))
	}
	var b strings.Builder
	for _, r := range rules {
		fmt.Fprintf(&b, "%s  %s  %s\n", c.Paint(terminal.Bold, fmt.Sprintf("%-*s", widest, r.Code)),
			c.Paint(severityStyles[r.Severity], fmt.Sprintf("%-11s", r.Severity)), r.Summary)
	}
	return b.String()
}

// Value describes a key: its type and default, the layers that set it, the fields that it reaches and the templates that read it.
func Value(v *analysis.Value, l *Locator, c terminal.Color) string {
	p := page{color: c, locator: l}
	p.WriteString(c.Paint(terminal.Bold, terminal.Escape(v.Key)) + "\n")
	p.paragraph("  ", v.Doc)
	p.field("Type", v.Type)
	p.field("Choices", strings.Join(v.Choices, ", "))
	p.field("Default", v.Default)
	p.field("Meaning", v.Meaning)
	p.releases(v.Releases)
	p.settings(v.Layers)
	p.landings(v.Landings)
	p.places("Read by", v.Reads)
	p.places("Defined in", v.Definitions)
	p.target(newTarget(v.Target))
	return p.String()
}

type page struct {
	strings.Builder
	color   terminal.Color
	locator *Locator
}

func (p *page) paragraph(indent, text string) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		fmt.Fprintln(p, strings.TrimRight(indent+terminal.Escape(strings.TrimRight(line, "\r\n")), " "))
	}
}

// labelled prints text after a label, or below it if it has several lines.
func (p *page) labelled(label, text string) {
	if text = strings.TrimSpace(text); strings.Contains(text, "\n") {
		fmt.Fprintln(p, label)
		p.paragraph("      ", text)
	} else {
		fmt.Fprintln(p, label, terminal.Escape(text))
	}
}

func (p *page) field(name, text string) {
	if text != "" {
		p.labelled(p.color.Paint(terminal.Bold, name+":"), text)
	}
}

func (p *page) heading(title string, entries int) {
	if entries > 0 {
		fmt.Fprintf(p, "\n%s\n", p.color.Paint(terminal.Bold, title))
	}
}

func (p *page) releases(way []analysis.Declaration) {
	p.heading("Deployed by", len(way))
	for _, d := range way {
		name := cmp.Or(d.Name, "a release")
		if d.Instance != "" {
			name += " in " + d.Instance
		}
		p.labelled("  "+p.locator.span(d.Location).startString()+":", name)
	}
}

func (p *page) target(t target) {
	p.heading("Judged by", len(t.facts()))
	for _, f := range t.facts() {
		p.labelled("  "+terminal.Escape(f.what)+":", f.why)
	}
	if len(t.APIVersions) > 0 {
		p.labelled("  More APIs:", strings.Join(t.APIVersions, ", "))
	}
}

func (p *page) settings(layers []analysis.Setting) {
	p.heading("Set by (lowest first)", len(layers))
	for _, s := range layers {
		label := terminal.Escape(s.Layer)
		if s.Path != "" {
			label = p.locator.span(s.Location).startString()
		}
		if s.Wins {
			label += p.color.Paint(terminal.Green, " (wins)")
		}
		p.labelled("  "+label+":", s.Value)
		for _, at := range s.From {
			fmt.Fprintf(p, "    %s\n", p.color.Paint(terminal.Dim, "from "+p.locator.span(at).startString()))
		}
	}
}

func (p *page) landings(landings []analysis.Landing) {
	p.heading("Lands in", len(landings))
	for _, l := range landings {
		line := l.Object + ": " + cmp.Or(l.Field, "whether it exists")
		if l.When != "" {
			line += ", " + l.When
		}
		fmt.Fprintf(p, "  %s\n", terminal.Escape(line))
		if l.Template.Path != "" {
			fmt.Fprintf(p, "    %s\n", p.color.Paint(terminal.Dim, "from "+p.locator.span(l.Template).startString()))
		}
		p.paragraph("    ", l.Doc)
	}
}

func (p *page) places(title string, places []analysis.Location) {
	p.heading(title, len(places))
	for _, at := range places {
		fmt.Fprintf(p, "  %s\n", p.locator.span(at).startString())
	}
}
