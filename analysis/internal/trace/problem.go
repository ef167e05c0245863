package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/schema"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Problem is one reason that a release is refused, or loses a field: a Failure of
// the render, InvalidYAML in its output, or else a Violation.
type Problem struct {
	File        string // Helm's name for the template, if there is one
	Failure     *render.Failure
	InvalidYAML *manifest.InvalidYAML

	// Violation lies in Object, or in the merged values if Schema is set.
	Violation values.Violation
	Object    manifest.Object
	Schema    *SchemaEntry
}

// SchemaEntry is the part of a schema that values violate.
type SchemaEntry struct {
	instance.Schema
	Address string
	Syntax  *schema.Syntax // the application's own, for a quantity
}

// IsViolation reports whether a schema, a CRD or Kubernetes found the problem.
func (p Problem) IsViolation() bool { return p.Failure == nil && p.InvalidYAML == nil }

// InObject reports whether the problem is a violation in a rendered object.
func (p Problem) InObject() bool { return p.Object.Value != nil }

// Field returns where in its object the violation lies.
func (p Problem) Field() manifest.Field {
	return manifest.Field{Object: p.Object, Path: p.Violation.Path}
}

// HasOwnSyntax reports whether the violation is of an application's own syntax for quantities.
func (p Problem) HasOwnSyntax() bool { return p.Schema != nil && p.Schema.Syntax != nil }

// FailsWith reports whether the render failed in one of the given ways.
func (p Problem) FailsWith(kinds ...render.FailureKind) bool {
	return p.Failure != nil && slices.Contains(kinds, p.Failure.Kind)
}

// PassedLimit reports whether the render was stopped, for its time or its memory.
func (p Problem) PassedLimit() bool { return p.FailsWith(render.Runaway, render.TimedOut) }

// Rejects reports whether the violation is about the value itself, and not something that a template made of it.
func (p Problem) Rejects(value any) bool { return sameText(value, p.Violation.Got) }

// sameText reports whether got is value, perhaps printed into YAML and read again as another type.
func sameText(value, got any) bool {
	if values.Equal(value, got) {
		return true
	}
	if values.TypeOf(value).Collection() || values.TypeOf(got).Collection() {
		return false
	}
	text, isText := value.(string)
	if !isText {
		return fmt.Sprint(value) == fmt.Sprint(got)
	}
	reread, err := yamldoc.ReadPlain(text)
	return err == nil && values.Equal(reread, got)
}

// hidesOthers reports whether Helm or Kubernetes stops at this problem, so that more may lie behind it.
func (p Problem) hidesOthers() bool {
	return !p.IsViolation() || p.Violation.Kind == values.WrongType || p.Violation.Kind == values.BadQuantity
}

// restsOnStandIn reports whether the problem is about a value that stands in for an unknown or random one.
func (p Problem) restsOnStandIn() bool {
	if p.Failure != nil {
		return render.HoldsStandIn(p.Failure.Message)
	}
	return manifest.RestsOnStandIn(p.Violation)
}

// kind identifies a problem across renders in which names and list positions may have changed.
func (p Problem) kind() string {
	switch {
	case p.Failure != nil:
		return fmt.Sprint(p.Failure.Kind, p.Failure.Trail, p.Failure.Message, p.Failure.Template)
	case p.InvalidYAML != nil:
		return p.File + p.InvalidYAML.Reason
	}
	var got any
	if !values.TypeOf(p.Violation.Got).Collection() {
		got = p.Violation.Got
	}
	keys := slices.DeleteFunc(slices.Clone(p.Violation.Path), values.IsIndex)
	return fmt.Sprint(p.File, p.Object.Kind(), keys, p.Violation.Kind, got)
}

// identity tells problems of one kind apart.
func (p Problem) identity() string {
	if p.InvalidYAML != nil {
		return p.kind() + p.InvalidYAML.Near
	}
	return p.kind() + p.Object.Name() + p.Violation.Path.String()
}

// counts are the problems of an outcome, counted by kind and by identity.
type counts struct{ kinds, identities map[string]int }

func countProblems(o *Outcome) counts {
	c := counts{map[string]int{}, map[string]int{}}
	for _, p := range o.Problems {
		c.kinds[p.kind()]++
		c.identities[p.identity()]++
	}
	return c
}

func (c counts) has(p Problem) bool { return c.kinds[p.kind()] > 0 }

// status is what a change did to a problem.
type status uint8

const (
	remains status = iota
	gone
	// hidden means that the render stopped before the problem could show.
	hidden
)

// statusAfter says what became of p in another render.
func (p Problem) statusAfter(before counts, after *Outcome) status {
	now := countProblems(after)
	switch {
	case p.Failure != nil:
		return p.failureStatus(after, now)
	case after.Failure != nil:
		return hidden
	case p.InvalidYAML == nil:
		return p.violationStatus(before, after, now)
	case now.has(p) && !p.movedElsewhere(after):
		return remains
	}
	return gone
}

func (p Problem) failureStatus(after *Outcome, now counts) status {
	switch {
	case after.Failure == nil:
		return gone
	case now.has(p):
		return remains
	case after.Failure.File() != p.File || after.Failure.Before(p.Failure):
		return hidden
	}
	return gone // the template got further
}

func (p Problem) violationStatus(before counts, after *Outcome, now counts) status {
	if now.identities[p.identity()] > 0 || now.kinds[p.kind()] >= before.kinds[p.kind()] {
		return remains
	}
	for _, other := range after.Problems {
		if other.File != p.File || before.has(other) {
			continue
		}
		// The API server validates nothing in an object that it cannot decode.
		stopsDecoding := other.hidesOthers() && !p.hidesOthers() && !other.Violation.Path.Equal(p.Violation.Path)
		if other.InvalidYAML != nil || stopsDecoding {
			return hidden
		}
	}
	return gone
}

// movedElsewhere reports whether the template's output is now invalid in another place altogether.
func (p Problem) movedElsewhere(after *Outcome) bool {
	near := p.InvalidYAML.Near
	samePlace := func(other Problem) bool {
		if other.kind() != p.kind() {
			return false
		}
		shared := 0
		for line := range strings.SplitSeq(near, "\n") {
			if strings.Contains(other.InvalidYAML.Near, line) {
				shared++
			}
		}
		return shared > strings.Count(near, "\n")/2
	}
	return near != "" && !slices.ContainsFunc(after.Problems, samePlace)
}
