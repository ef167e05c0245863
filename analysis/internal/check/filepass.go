package check

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// FilePass is one run of the rules on a file as such: on a deploy tool's syntax, a template or the settings.
type FilePass struct {
	*instance.Links
	// TooLarge says why a file of values was not read, or is nil.
	TooLarge error

	snapshot *Snapshot
	text     []byte
	rule     *Rule // whose hook is running
	drafts   []*Draft
	findings []finding.Finding
}

// Report records a finding on a range of the file. [Msg] says what the arguments may be.
func (p *FilePass) Report(at source.Range, format constant, args ...any) *Draft {
	d := &Draft{message: Msg(format, args...)}
	p.drafts = append(p.drafts, d)
	return d.At(source.Span{File: p.Path, Range: at})
}

// ChartOfTemplate returns the chart of which the file is a template, or nil.
func (p *FilePass) ChartOfTemplate() *instance.Instance {
	if slices.ContainsFunc(p.Releases, func(r *release.Release) bool { return r.Parent == nil }) {
		return nil
	}
	return p.snapshot.LoadForTemplate(p.Links)
}

// ChartAroundTemplate is like [FilePass.ChartOfTemplate], but returns the outermost chart, with its defaults.
func (p *FilePass) ChartAroundTemplate() *instance.Instance {
	if slices.ContainsFunc(p.Releases, func(r *release.Release) bool { return r.Parent == nil }) {
		return nil
	}
	return p.snapshot.LoadAroundTemplate(p.Path)
}

// InTemplate records a finding in a template, all of which is the chart's public text.
func (p *FilePass) InTemplate(at source.Range, format constant, args ...any) *Draft {
	d := p.Report(at, format, args...)
	d.finding.Harmless = source.Span{File: p.Path, Range: source.Range{End: len(p.text)}}
	return d
}

// Codes lists the codes of all rules.
func (p *FilePass) Codes() (codes []string) {
	for _, rule := range p.snapshot.driver.rules {
		codes = append(codes, rule.Code)
	}
	return codes
}

// Relay is the File hook of a rule whose mistakes show while a deploy tool's file, or the settings, are read.
func Relay(p *FilePass) {
	for _, f := range p.Findings {
		if f.Code == p.rule.Code {
			p.add(f)
		}
	}
}

// RelayPublic is like [Relay] for findings that point at a name or a path, and never at a value.
func RelayPublic(p *FilePass) {
	first := len(p.findings)
	Relay(p)
	for i := first; i < len(p.findings); i++ {
		p.findings[i].Harmless = p.findings[i].Span
	}
}

func (p *FilePass) add(f finding.Finding) {
	f.Code, f.Severity = p.rule.Code, cmp.Or(f.Severity, p.rule.Severity)
	p.findings = append(p.findings, f)
}

func (p *FilePass) run(depth Need) []finding.Finding {
	for _, rule := range p.snapshot.driver.rules {
		if rule.File == nil || rule.Needs > depth {
			continue
		}
		p.rule, p.drafts = rule, nil
		rule.File(p)
		for _, d := range p.drafts {
			d.finding.Message = wording{}.message(d.message)
			p.add(d.finding)
		}
	}
	return p.findings
}
