package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Problem is one thing wrong with a render: a Failure, Garbled output, or else a Fault in an Object.
type Problem struct {
	File    string // Helm's name for the template
	Failure *render.Failure
	Garbled *Garbled

	Object Object
	Fault  values.Violation
	CRD    *kube.CRD // that found the fault, if any
}

// IsFault reports whether the problem lies in a well-formed object.
func (p Problem) IsFault() bool { return p.Failure == nil && p.Garbled == nil }

// hides reports whether other problems may lie behind this one.
func (p Problem) hides() bool {
	return !p.IsFault() || p.Fault.Kind == values.WrongType || p.Fault.Kind == values.BadQuantity
}

// kind identifies a problem across renders in which names and list positions may have changed.
func (p Problem) kind() string {
	switch {
	case p.Failure != nil:
		return fmt.Sprint(p.Failure.Kind, p.Failure.Trail, p.Failure.Message, p.Failure.Template)
	case p.Garbled != nil:
		return p.File + p.Garbled.Reason
	}
	var got any
	if !values.TypeOf(p.Fault.Got).Collection() {
		got = p.Fault.Got
	}
	return fmt.Sprint(p.File, p.Object.Kind(), slices.DeleteFunc(slices.Clone(p.Fault.Path), values.IsIndex), p.Fault.Kind, got)
}

// identity tells problems of one kind apart.
func (p Problem) identity() string {
	if p.Garbled != nil {
		return p.kind() + p.Garbled.Near
	}
	return p.kind() + p.Object.Name() + p.Fault.Path.String()
}

// madeUp reports whether the fault is about text that stands in for something unknown.
func (p Problem) madeUp() bool {
	text := fmt.Sprint(p.Fault.Got)
	if p.Failure != nil {
		text = p.Failure.Message
	}
	return strings.Contains(text, render.StandInText) || strings.Contains(text, "valuesls-unknown")
}

// tally counts an outcome's problems by kind and by identity.
type tally struct{ kinds, identities map[string]int }

func tallyOf(o *Outcome) tally {
	t := tally{map[string]int{}, map[string]int{}}
	for _, p := range o.Problems {
		t.kinds[p.kind()]++
		t.identities[p.identity()]++
	}
	return t
}

// fate is what a change did to a problem.
type fate uint8

const (
	remains fate = iota
	gone
	// hidden means that the render stopped before the problem could show.
	hidden
)

func fateOf(p Problem, before tally, after *Outcome, now tally) fate {
	if p.Failure != nil {
		switch {
		case after.Failure == nil:
			return gone
		case now.kinds[p.kind()] > 0:
			return remains
		case after.Failure.File() != p.File || after.Failure.Before(p.Failure):
			return hidden
		}
		return gone
	}
	if after.Failure != nil {
		return hidden
	}
	if p.Garbled != nil && now.kinds[p.kind()] > 0 && !movedOn(p, after) {
		return remains
	}
	if p.IsFault() && (now.identities[p.identity()] > 0 || now.kinds[p.kind()] >= before.kinds[p.kind()]) {
		return remains
	}
	for _, other := range after.Problems {
		if p.IsFault() && other.File == p.File && before.kinds[other.kind()] == 0 &&
			(other.Garbled != nil || other.hides() && !p.hides() && !other.Fault.Path.Equal(p.Fault.Path)) {
			return hidden
		}
	}
	return gone
}

// movedOn reports whether the file is now garbled in another place altogether.
func movedOn(p Problem, after *Outcome) bool {
	return p.Garbled.Near != "" && !slices.ContainsFunc(after.Problems, func(other Problem) bool {
		if other.kind() != p.kind() {
			return false
		}
		shared := 0
		for line := range strings.SplitSeq(p.Garbled.Near, "\n") {
			if strings.Contains(other.Garbled.Near, line) {
				shared++
			}
		}
		return shared > strings.Count(p.Garbled.Near, "\n")/2
	})
}
