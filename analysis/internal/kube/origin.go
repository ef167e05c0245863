package kube

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Origin says where a CRD is from, and so how far it can be taken for the one in the cluster.
type Origin uint8

// The origins.
const (
	// Installed is a CRD that the repository holds or pins, or that the user names.
	Installed Origin = iota
	// Linked is made from the Go types of a recent release. It has every field, but an older release may demand less.
	Linked
	// Unpinned is from a downloaded chart that the repository does not name. It may be older or newer.
	Unpinned
	// Catalog is from a catalogue of JSON Schemas. It may be older or newer too.
	Catalog
)

// The causes that come of a CRD which may differ from the cluster's.
const (
	// BeyondSchema is a field or choice that is not in a schema which may be of another release than the cluster's.
	BeyondSchema Cause = "beyond-schema"
	// CRDsDisagree is an object that only some copies of its CRD refuse.
	CRDsDisagree Cause = "crds-disagree"
)

// Among returns the CRD that judges a kind where any of the copies may be the cluster's. It is the one with the
// most fields, which is likely the newest, and it refuses only what the others refuse too. Where none has a
// schema for the version, the result is that of [First].
func Among(copies []*CRD, kind Kind) *CRD {
	var usable []*CRD
	for _, c := range copies {
		if c.Has(kind) && !slices.ContainsFunc(usable, c.hasSameText) && c.fieldCount(kind.Version) > 0 {
			usable = append(usable, c)
		}
	}
	if len(usable) == 0 {
		return First(copies, kind)
	}
	slices.SortStableFunc(usable, func(a, b *CRD) int { return b.fieldCount(kind.Version) - a.fieldCount(kind.Version) })
	return usable[0].withRivals(usable[1:])
}

// withRivals keeps its last result, as verdicts are cached by the CRD's address.
func (c *CRD) withRivals(rivals []*CRD) *CRD {
	if len(rivals) == 0 {
		return c
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contested == nil || !slices.Equal(c.contested.rivals, rivals) {
		c.contested = &CRD{Names: c.Names, Source: c.Source, Origin: c.Origin, define: c.define, rivals: rivals}
	}
	return c.contested
}

// fieldCount is zero if the version has no usable schema.
func (c *CRD) fieldCount(version string) int {
	if rules, _ := c.rules(version); rules != nil {
		return rules.fields
	}
	return 0
}

func countFields(s *shape) (n int) {
	if s == nil {
		return 0
	}
	for _, field := range s.fields {
		n += 1 + countFields(field)
	}
	return n + countFields(s.entries)
}

// judge returns the violations in obj that are likely to hold in the cluster too, and the cause if there may be more.
func (r *customRules) judge(ctx context.Context, obj values.Map, server Server) ([]values.Violation, Cause) {
	violations, cause := r.violationsIn(ctx, obj, server)
	for _, rival := range r.crd.rivals {
		rules, _ := rival.rules(kindOf(obj).Version)
		if rules == nil || len(violations) == 0 {
			continue
		}
		theirs, _ := rules.violationsIn(ctx, obj, server)
		violations = slices.DeleteFunc(violations, func(v values.Violation) bool {
			// A copy that lacks the whole field has nothing to say against a finding within it.
			agrees := slices.ContainsFunc(theirs, func(their values.Violation) bool { return v.Path.HasPrefix(their.Path) })
			if !agrees {
				cause = cmp.Or(cause, CRDsDisagree)
			}
			return !agrees
		})
	}
	var kept []values.Violation
	for _, v := range violations {
		if r.crd.Origin.mayLack(v, kindOf(obj)) {
			cause = cmp.Or(cause, BeyondSchema)
			continue
		}
		v.Unsure = !r.crd.Origin.vouchesFor(v)
		kept = append(kept, v)
	}
	return kept, cause
}

// Beyond returns the violations for which an object has the cause [BeyondSchema].
func (c *CRD) Beyond(ctx context.Context, obj values.Map) []values.Violation {
	kind := kindOf(obj)
	rules, _ := c.rules(kind.Version)
	if rules == nil || !c.Defines(kind) {
		return nil
	}
	violations, _ := rules.violationsIn(ctx, obj, Server{})
	slices.SortFunc(violations, func(a, b values.Violation) int { return a.Path.Compare(b.Path) })
	return slices.DeleteFunc(violations, func(v values.Violation) bool { return !c.Origin.mayLack(v, kind) })
}

// mayLack reports whether a violation is about a field or choice that the cluster's CRD may well have.
func (o Origin) mayLack(v values.Violation, kind Kind) bool {
	if o == Linked { // an alpha API may drop a choice, as ScrapeConfig did those in lower case
		return v.Kind == values.NotAChoice && strings.Contains(kind.Version, "alpha")
	}
	return o != Installed && mayBeNewName(v)
}

// vouchesFor reports whether the cluster's CRD is sure to object as well. Releases add
// fields and choices and move limits, but keep the type of a field within one version of an API.
func (o Origin) vouchesFor(v values.Violation) bool {
	isOfType := v.Kind == values.WrongType || v.Kind == values.BadQuantity || v.Kind == values.OddQuantity
	isInMetadata := len(v.Path) > 0 && v.Path[0] == "metadata" // which Kubernetes itself judges
	switch {
	case o == Installed, isOfType, isInMetadata:
		return true
	case o == Linked:
		return v.Kind == values.UnknownField
	}
	return false
}

// mayBeNewName reports whether a violation is about a field or choice that does not look like a slip for a known one.
func mayBeNewName(v values.Violation) bool {
	switch v.Kind {
	case values.UnknownField:
		return v.Path[0] != "metadata" && !slices.ContainsFunc(v.Fields, func(known string) bool { return isSlipFor(v.Path.Key(), known) })
	case values.NotAChoice:
		got, _ := v.Got.(string)
		return !slices.ContainsFunc(v.Choices, func(choice any) bool {
			known, _ := choice.(string)
			return isSlipFor(got, known)
		})
	}
	return false
}

// isSlipFor reports whether name is known in another case, or with one letter wrong or two swapped.
// APIs do grow by a plural or a number, as from secretRef to secretRefs and from v1 to v2.
func isSlipFor(name, known string) bool {
	const shortest = 5
	name, known = strings.ToLower(name), strings.ToLower(known)
	switch {
	case name == known:
		return true
	case len(known) < shortest, name == known+"s", known == name+"s", strings.ContainsAny(name, "0123456789"):
		return false
	}
	distance := levenshtein.ComputeDistance(name, known)
	sameLetters := slices.Equal(slices.Sorted(slices.Values([]byte(name))), slices.Sorted(slices.Values([]byte(known))))
	return distance == 1 || (distance == 2 && sameLetters)
}
