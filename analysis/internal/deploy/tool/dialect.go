package tool

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Dialect says what a deploy tool does to YAML before Helm reads it.
type Dialect struct {
	// Placeholders are the parts of scalars and keys that the tool replaces.
	Placeholders []Placeholder
	// Templated reports that the tool renders {{ }} in strings.
	Templated bool
	// ActionCause is why their results are unknown. It is nil for an ordinary template.
	ActionCause *values.Cause
	// Render, unless it is nil, works out the {{ }} of a string. It leaves a hole for each action that it cannot.
	Render func(*embedded.Text) *embedded.Text
	// YAML12 reports that yes, no, on and off are strings.
	YAML12 bool
	// Patch reports that null and $patch act on the patched object instead of reaching Helm.
	Patch bool
}

// Placeholder is text that is replaced before Helm reads it.
type Placeholder struct {
	// Sign is a part of every match. Looking for it is much quicker than the pattern.
	Sign    string
	Pattern *lazyregexp.Regexp
	Cause   *values.Cause
}

// Variable is ${name}, which Flux, envsubst and Terraform's templates replace.
var Variable = Placeholder{
	Sign: "${", Pattern: lazyregexp.New(`\$\{[A-Za-z_][^}\n]*\}`),
	Cause: &values.Cause{Name: "substituted variable", Cure: "check the file with its variables filled in"},
}

// Mask returns text with a hole for each placeholder.
func (d Dialect) Mask(text *embedded.Text) *embedded.Text {
	switch {
	case !bytes.Contains(text.Bytes, []byte("{{")):
	case d.Render != nil:
		text = d.Render(text)
	case d.Templated:
		text = embedded.GoTemplate.Because(d.actionCause()).Mask(text)
	}
	for _, p := range d.Placeholders {
		if bytes.Contains(text.Bytes, []byte(p.Sign)) {
			text = text.Mask(p.Pattern, p.Cause)
		}
	}
	return text
}

func (d Dialect) actionCause() *values.Cause { return cmp.Or(d.ActionCause, embedded.TemplateAction) }

// placeholderCause returns the cause of a placeholder in text, or nil if there is none.
func (d Dialect) placeholderCause(text string) *values.Cause {
	switch {
	case !strings.Contains(text, "{{"):
	case d.Render != nil:
		rendered := d.Render(embedded.Whole("", []byte(text)))
		if text = rendered.String(); embedded.HasHole(text) {
			return rendered.CauseIn(text)
		}
	case d.Templated:
		return d.actionCause()
	}
	for _, p := range d.Placeholders {
		if strings.Contains(text, p.Sign) && p.Pattern.MatchString(text) {
			return p.Cause
		}
	}
	return nil
}

// rendered returns a string as the tool renders it.
func (d Dialect) rendered(text string) string {
	if d.Render == nil || !strings.Contains(text, "{{") {
		return text
	}
	return d.Render(embedded.Whole("", []byte(text))).String()
}

// NarrowedTo leaves out the placeholders that text cannot hold. That often spares a copy of its tree.
func (d Dialect) NarrowedTo(text []byte) Dialect {
	d.Placeholders = slices.DeleteFunc(slices.Clone(d.Placeholders), func(p Placeholder) bool { return !bytes.Contains(text, []byte(p.Sign)) })
	return d
}

// changesNothing reports whether Helm gets the YAML as it is written.
func (d Dialect) changesNothing() bool {
	changesTypes := d.YAML12 || d.Patch
	rendersStrings := d.Templated || d.Render != nil
	return len(d.Placeholders) == 0 && !rendersStrings && !changesTypes
}
