package check

import (
	"fmt"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Flaw is something in the rendered objects that installs, and then fails or does nothing.
// It is reported only on a value of the user's without which it is gone.
type Flaw struct {
	// Field is where it shows. The value that fills it is the first suspect, and those that fill Others are the next.
	Field  manifest.Field
	Others []manifest.Field
	// BlamesSwitch makes the value that brings the object in the last suspect.
	BlamesSwitch bool
	// Curable reports that a further value could cure it, such as one that cannot be seen here.
	// That value would reach the flawed object, or Partner if that is set.
	Curable bool
	Partner manifest.Object
	// Report words the finding on the blamed value.
	Report func(*Pass, Value) *Draft
}

// place identifies a flaw across renders in which names and list positions may have changed.
func (f Flaw) place() string {
	return fmt.Sprint(f.Field.Object.File, f.Field.Object.Kind(), slices.DeleteFunc(slices.Clone(f.Field.Path), values.IsIndex))
}

func (f Flaw) fields() []manifest.Field { return append([]manifest.Field{f.Field}, f.Others...) }

// maxFlaws bounds those that one rule traces to their values in one release.
const maxFlaws = 50

// reportFlaws runs a rule's Objects hook.
func (p *Pass) reportFlaws(find func(*Pass, []manifest.Object) []Flaw) {
	if p.applied == nil {
		p.applied = onlyApplied(p.Manifests().Objects)
	}
	flaws := find(p, p.applied)
	for _, flaw := range flaws[:min(len(flaws), maxFlaws)] {
		if p.mayBeApparent(flaw) {
			continue
		}
		isGoneFrom := func(objects []manifest.Object) bool { return countAt(find(p, objects), flaw) < countAt(flaws, flaw) }
		if v, found := p.blameFlaw(flaw, isGoneFrom); found && !p.isCovered(v.Node) {
			flaw.Report(p, v).LandsIn(flaw.fieldOf(v))
			p.commit()
		}
	}
}

func onlyApplied(objects []manifest.Object) []manifest.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o manifest.Object) bool { return render.IsNeverApplied(o.Value) })
}

// blameFlaw returns the first suspect without which the flaw is gone.
func (p *Pass) blameFlaw(f Flaw, isGoneFrom func([]manifest.Object) bool) (Value, bool) {
	for _, path := range p.suspectsOf(f) {
		v, isWritten := p.Origin(path)
		if !isWritten || !f.mayBlame(v) {
			continue
		}
		if objects, rendered := p.objectsWithout(path); rendered && isGoneFrom(onlyApplied(objects)) {
			return v, true
		}
	}
	return Value{}, false
}

// mayBeApparent reports whether a flaw may come only from what is not known here.
func (p *Pass) mayBeApparent(f Flaw) bool {
	if slices.ContainsFunc(f.fields(), func(field manifest.Field) bool { return render.HoldsStandIn(field.Value()) }) {
		return true
	}
	isUnseen := func(o manifest.Object) bool { return o.File != "" && p.UnseenValuesReach(o.File) }
	return f.Curable && (p.SkipsTemplates() || isUnseen(f.Field.Object) || isUnseen(f.Partner))
}

// mayBlame leaves it to a chart's users to supply what its defaults lack.
func (f Flaw) mayBlame(v Value) bool { return !f.Curable || !v.IsChartDefault() }

func (p *Pass) suspectsOf(f Flaw) (paths []values.Path) {
	for _, field := range f.fields() {
		paths = append(paths, p.diagnosis.Baseline.LikelySources(field)...)
	}
	if f.BlamesSwitch {
		paths = append(paths, p.diagnosis.Baseline.LikelySwitches(f.Field.Object)...)
	}
	return paths
}

// fieldOf returns the field that holds the blamed value, which decides whether that may be shown.
func (f Flaw) fieldOf(v Value) manifest.Field {
	for _, field := range f.fields() {
		if values.Equal(field.Value(), v.Value) {
			return field
		}
	}
	return f.Field
}

func countAt(flaws []Flaw, like Flaw) (count int) {
	place := like.place()
	for _, f := range flaws {
		if f.place() == place {
			count++
		}
	}
	return count
}

func (p *Pass) objectsWithout(path values.Path) (objects []manifest.Object, rendered bool) {
	if p.spendExperiment() {
		objects, rendered, p.err = p.diagnosis.Baseline.ObjectsWithout(p.ctx, path)
	}
	return objects, rendered
}
