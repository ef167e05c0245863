package check

import (
	"cmp"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Draft is a finding that a hook may still add to. It is worded when the hook returns,
// since what the message may show depends on where the value lands.
type Draft struct {
	finding finding.Finding
	message Message
	advise  bool

	value     Value // its Node is nil if the finding is about no value
	claims    bool  // no other rule may report the value
	field     *manifest.Field
	violation values.Violation // that it is rejected for, if any
}

func (p *Pass) draft(format constant, args []any) *Draft {
	d := &Draft{message: Msg(format, args...)}
	p.drafts = append(p.drafts, d)
	return d
}

// Report records a finding on a value. [Msg] says what the arguments may be.
func (p *Pass) Report(v Value, format constant, args ...any) *Draft {
	d := p.draft(format, args)
	d.value, d.claims = v, true
	d.finding.Layer, d.finding.Path = v.Layer, v.Path
	return d.At(p.firstLineOf(v))
}

// ReportKey records a finding on a key, which leaves its value to the other rules.
func (p *Pass) ReportKey(v Value, format constant, args ...any) *Draft {
	d := p.Report(v, format, args...).AtKey()
	d.claims = false
	return d
}

// ReportLayer records a finding on a range of a layer's text that is no value.
func (p *Pass) ReportLayer(layer *release.Layer, at source.Range, format constant, args ...any) *Draft {
	d := p.draft(format, args).At(source.Span{File: layer.Root.File, Range: at})
	d.finding.Layer, d.finding.Sensitive = layer, layer.Sensitive
	return d
}

// ReportRelease records a finding about the release as a whole.
func (p *Pass) ReportRelease(format constant, args ...any) *Draft { return p.draft(format, args) }

// Reject records a rejection, with its fixes and its evidence, on the blamed value.
func (p *Pass) Reject(r Rejection, format constant, args ...any) *Draft {
	d := p.Report(r.Value, format, args...).Suggest(r.Suggestions...).Severity(finding.Error)
	d.finding.Related, d.violation = r.evidence(), r.Violation
	d.finding.BeforeCluster = !r.InObject()
	if r.InObject() {
		d.field = new(r.Field())
	}
	if r.Violation.Harmless {
		d.Severity(finding.Warning)
	}
	if r.Violation.RefusedSince != "" {
		d.limitToLaterVersions(r.Violation)
	}
	if r.Violation.Unsure {
		d.message = Msg("%s (your cluster's CRD may differ from the schema used here)", d.message)
		d.Severity(finding.Warning)
		if onlySwitchedOn := !r.Direct; onlySwitchedOn {
			d.Severity(finding.Information)
		}
	}
	if changes := r.Fix().Changes; len(changes) > 0 && changes[0].Op == values.Move {
		d.AtKey()
	}
	return d
}

// limitToLaterVersions says that not every version of Kubernetes refuses a value, and that the cluster's is unknown.
func (d *Draft) limitToLaterVersions(v values.Violation) {
	before := phrase.Text("drop")
	if v.WorksBefore {
		before = "take"
		d.Severity(finding.Information)
	}
	d.message = Msg("%s (from Kubernetes %s on; earlier versions %s it)", d.message, phrase.Text(v.RefusedSince), before)
}

// RejectUnblamed records a rejection of something that the user did not write:
// on the map that lacks it, or else for the release.
func (p *Pass) RejectUnblamed(r Rejection, format constant, args ...any) (d *Draft) {
	absent := r.Requires
	if r.Schema != nil {
		absent = r.Violation.Path
	}
	if around := p.Nearest(absent); around.Node != nil {
		d = p.ReportKey(around, format, args...)
	} else {
		d = p.ReportRelease(format, args...)
	}
	d.finding.Related, d.finding.Absent = r.evidence(), true
	// A guessed release may have more layers, which supply what the chart asks of everyone.
	askedOfEveryone := r.InDefaults || r.Requires != nil
	if !p.HasOverrides() || (p.Release.Guessed && askedOfEveryone) {
		return d.Severity(finding.Information)
	}
	return d.Severity(finding.Error)
}

// firstLineOf returns the smallest span that shows a value: its first line, or its key if it has no text.
func (p *Pass) firstLineOf(v Value) source.Span {
	span := v.Span()
	if span.Empty() {
		return v.KeyPlace()
	}
	if text := p.Text(span.File); text != nil {
		span.End = max(min(span.End, source.LineAt(text, span.Start).End), span.Start)
	}
	return span
}

// At moves the finding.
func (d *Draft) At(span source.Span) *Draft {
	d.finding.Span = span
	return d
}

// AtKey moves the finding to the value's key.
func (d *Draft) AtKey() *Draft { return d.At(d.value.KeyPlace()) }

// AtKeyOfBlock moves the finding to the key if the value is a map or list, whose first line would mislead.
func (d *Draft) AtKeyOfBlock() *Draft {
	if len(d.value.Children) > 0 {
		return d.AtKey()
	}
	return d
}

// Severity replaces the rule's usual severity.
func (d *Draft) Severity(s finding.Severity) *Draft {
	d.finding.Severity = s
	return d
}

// Suggest adds fixes, the likeliest first. They are verified before anyone sees them.
func (d *Draft) Suggest(suggestions ...finding.Suggestion) *Draft {
	d.finding.Suggestions = slices.Concat(d.finding.Suggestions, suggestions)
	return d
}

// Advise ends the message with the first suggestion, if there is one that may be preferred.
func (d *Draft) Advise() *Draft {
	d.advise = true
	return d
}

// See adds a place that proves the finding.
func (d *Draft) See(span source.Span, message string) *Draft {
	d.finding.Related = append(d.finding.Related, finding.Related{Span: span, Message: message})
	return d
}

// SeeRead points at the template through which the value reaches a rendered file, or any if that is "".
func (d *Draft) SeeRead(file string) *Draft {
	d.finding.Related = append(d.finding.Related, readBy(d.value, file)...)
	return d
}

func readBy(v Value, file string) []finding.Related {
	if read, ok := v.Instance.ReadFor(v.Path, file); ok {
		return []finding.Related{{Span: v.Instance.SpanOf(read.Site), Message: "the template reads it here"}}
	}
	return nil
}

// LandsIn names the field that the value reaches. Unless the finding has other evidence, it points at the template.
func (d *Draft) LandsIn(field manifest.Field) *Draft {
	d.field = &field
	if len(d.finding.Related) == 0 {
		d.SeeRead(field.Object.File)
	}
	return d
}

// Public says that the text under the finding is none of the user's values, such as the name of a setting.
func (d *Draft) Public() *Draft {
	d.finding.Harmless = d.finding.Span
	return d
}

// About names the value that a finding on a template is about.
func (d *Draft) About(path values.Path) *Draft {
	d.finding.Path = path
	return d
}

// Unchecked says that something went unchecked, and why. An encrypted value is counted, but not shown.
func (d *Draft) Unchecked(cause *values.Cause) *Draft {
	d.finding.Cause, d.finding.Partial = cause, !cause.Encrypted
	return d
}

// Subject names what went unchecked, for the summary.
func (d *Draft) Subject(name phrase.Text) *Draft {
	d.finding.Subjects = []phrase.Text{name}
	return d
}

// Fetchable says that a download would settle the finding.
func (d *Draft) Fetchable() *Draft {
	d.finding.Fetchable = true
	return d
}

// Unanimous makes the finding hold only if every release that reads the line has it.
func (d *Draft) Unanimous() *Draft {
	d.finding.Unanimous = true
	return d
}

// moveToType puts a finding whose cure is another type where the type is decided, if the value is written elsewhere:
//
//	tag: ${tag}   # the template lacks quotes, and "1.10" in the caller is right
func (d *Draft) moveToType() {
	retypes := []finding.Kind{finding.Quote, finding.ToNumber, finding.ToBoolean, finding.OtherNumberKind}
	if d.value.Node == nil || d.value.TypedAt.File == "" || len(d.finding.Suggestions) == 0 {
		return
	}
	if d.claims && slices.Contains(retypes, d.finding.Suggestions[0].Kind) {
		d.At(d.value.TypedAt)
	}
}

// commit turns the drafts of a hook into findings. It returns whether one of them is not silenced.
func (p *Pass) commit() (shown bool) {
	for _, d := range p.drafts {
		if d.finding.Unanimous && d.value.ReadElsewhere {
			continue
		}
		d.moveToType()
		f := p.word(d)
		f.Code, f.Severity = p.rule.Code, cmp.Or(f.Severity, p.rule.Severity)
		silenced := isSilenced(f, p.Config, p.Text(f.File))
		shown = shown || !silenced
		if p.claimed[d.value.Node] {
			continue
		}
		p.findings = append(p.findings, f)
		if d.claims && !silenced {
			p.claimed[d.value.Node] = len(d.value.Children) == 0 || p.rule.CoversChildren
		}
	}
	p.drafts = p.drafts[:0]
	return shown
}
