package schemagen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A landing is a field that a marker reached.
type landing struct {
	probe   // as it was in the scenario
	place   string
	printed printing
	// field is the constraint on where the marker stands. If it stands there under its own entry name,
	// block is the constraint on the map around it, and list that on the list around that map, if any.
	field, block, list *kube.Constraint
	// takesMap says that a map in the place of a list lands where the list did, and not beside it.
	takesMap   bool
	conditions []condition
}

// printing says what a template makes of a scalar on its way to a field.
type printing struct {
	keepsText   bool // a string arrives as it is
	keepsDigits bool // even if it looks like a number, so it is quoted
	keepsNumber bool
	truncates   bool // a number arrives without its fraction
}

var verbatim = printing{keepsText: true, keepsDigits: true, keepsNumber: true}

// A sighting is a marker in the output.
type sighting struct {
	key   *key
	field manifest.Field
	value any
}

// place names the key and the field. It leaves out indexes, which change as other items come and go.
func (s sighting) place() string {
	return fmt.Sprint(s.key.id, s.field.Object.Kind(), slices.DeleteFunc(slices.Clone(s.field.Path), values.IsIndex))
}

// sightings finds the markers of the probes, in the order of their places.
func sightings(out output, probes []*probe, styleOf func(*probe) style) (found []sighting) {
	keys := map[string]*key{}
	for _, p := range probes {
		for _, spelling := range p.spellings(styleOf(p)) {
			keys[spelling] = p.key
		}
	}
	for _, object := range out.objects {
		first := len(found)
		for path, value := range values.All(object.Value) {
			spelling, _ := value.(string)
			if n, isNumber := values.Float(value); isNumber {
				spelling = numberText(n)
			}
			if k := keys[spelling]; k != nil {
				found = append(found, sighting{k, object.At(slices.Clone(path)...), value})
			}
		}
		slices.SortFunc(found[first:], func(a, b sighting) int { return a.field.Path.Compare(b.field.Path) })
	}
	return found
}

// findLandings returns the landings in fields that are known, and all the probes whose markers showed anywhere.
func (e *experiment) findLandings(s *scenario, out output) (landings []*landing, seen map[*probe]bool) {
	seen = map[*probe]bool{}
	if out.failed {
		return nil, seen
	}
	printed := strings.ToLower(out.text)
	for _, p := range s.probes {
		if strings.Contains(printed, strings.ToLower(p.spellings(p.nativeStyle())[0])) && p.form() == asScalar {
			seen[p] = true // if only within a longer text
		}
	}
	byPlace := map[string]*landing{}
	var landed []*probe
	for _, at := range sightings(out, s.probes, (*probe).nativeStyle) {
		p := s.probes[slices.IndexFunc(s.probes, func(p *probe) bool { return p.key == at.key })]
		seen[p] = true
		if l := e.landingAt(p, at); l != nil && byPlace[l.place] == nil {
			byPlace[l.place], landings = l, append(landings, l)
			if !slices.Contains(landed, p) {
				landed = append(landed, p)
			}
		}
	}
	e.notePrinting(s, landed, byPlace)
	e.noteMapsForLists(s, landed, byPlace)
	return slices.DeleteFunc(landings, func(l *landing) bool { return newDefinitions().rule(l) == nil }), seen
}

// notePrinting renders the markers in each style.
func (e *experiment) notePrinting(s *scenario, landed []*probe, byPlace map[string]*landing) {
	// A value that is compared may take the template another way in another style, and so hide the others.
	batches := map[bool][]*probe{}
	for _, p := range landed {
		isCompared := p.use&tmplindex.Compared != 0 && p.nativeStyle() == number
		batches[isCompared] = append(batches[isCompared], p)
	}
	for _, batch := range batches {
		for _, st := range []style{text, number, digits} {
			out, kept := e.renderWith(s, batch, func(p *probe) values.Change { return p.change(st) })
			for _, at := range sightings(out, kept, func(*probe) style { return st }) {
				if l := byPlace[at.place()]; l != nil {
					l.printed.note(st, at)
				}
			}
		}
	}
}

// noteMapsForLists renders a map in the place of each list. After other items, its entries just join the last of them.
func (e *experiment) noteMapsForLists(s *scenario, landed []*probe, byPlace map[string]*landing) {
	lists := slices.DeleteFunc(slices.Clone(landed), func(p *probe) bool { return p.form() != asItemEntry || !p.isOnlyEncoded() })
	out, lists := e.renderWith(s, lists, func(p *probe) values.Change {
		return values.SetTo(p.path, values.Map{p.entryName(): p.marker(text)})
	})
	for _, at := range sightings(out, lists, func(*probe) style { return text }) {
		if l := byPlace[at.place()]; l != nil {
			l.takesMap = at.field.Path.Parent().Key() != ""
		}
	}
}

func (e *experiment) landingAt(p *probe, at sighting) *landing {
	constraint := func(path values.Path) *kube.Constraint { return e.validator.ConstraintAt(at.field.Object.Value, path) }
	path := at.field.Path
	l := &landing{probe: *p, place: at.place(), field: constraint(path)}
	if path.Key() == p.entryName() && len(path) > 1 {
		l.block = constraint(path.Parent())
		if around := path.Parent(); p.form() == asItemEntry && values.IsIndex(around[len(around)-1]) {
			l.list = constraint(around.Parent())
		}
	}
	if l.field == nil && l.block == nil && l.list == nil {
		return nil
	}
	return l
}

// renderWith renders a scenario with a change for each of the probes, apart from those with which the template fails.
func (e *experiment) renderWith(s *scenario, probes []*probe, change func(*probe) values.Change) (out output, kept []*probe) {
	kept = tolerated(nil, probes, func(probes []*probe) bool {
		changes := s.changes()
		for _, p := range probes {
			changes = append(changes, change(p))
		}
		tried := e.render(changes)
		if e.isSpoilt(tried) {
			return false
		}
		out = tried
		return true
	})
	return out, kept
}

func (p *printing) note(st style, at sighting) {
	isSame := values.Equal(at.value, at.key.marker(st))
	switch st {
	case text:
		p.keepsText = isSame
	case digits:
		p.keepsDigits = isSame
	case number:
		p.keepsNumber, p.truncates = isSame, !isSame && values.TypeOf(at.value).Numeric()
	}
}
