package schemagen

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// An experiment renders one template again and again. After an error, each of its renders fails.
type experiment struct {
	*template
	ctx       context.Context
	tracer    *trace.Tracer
	in        *instance.Instance
	validator *kube.Validator
	err       error
	// opening holds in every scenario, and opens says that the template is known to print an object then.
	opening  []condition
	opens    bool
	required []*probe
	// breaks has the flips that mattered in some scenario, by name, and whether the template fails with each.
	breaks map[string]bool
}

// maxScenarios bounds the scenarios that are tried for one template.
const maxScenarios = 8

// run returns the landings in the template. Each scenario looks for the keys that the earlier ones did not show.
func (e *experiment) run() (all []*landing) {
	var pending []*probe
	for _, k := range e.shown {
		pending = append(pending, newProbe(k))
	}
	e.opening, e.opens = e.findOpening(pending)
	for _, p := range required(pending) {
		e.required = append(e.required, newProbe(p.shownKey))
	}
	for round := range maxScenarios {
		pending = slices.DeleteFunc(pending, func(p *probe) bool { return len(p.forms) == 0 })
		s := e.plan(pending, round > 0)
		tried := s.probes
		out := e.settle(s)
		landings, seen := e.findLandings(s, out)
		all = append(all, e.findConditions(s, landings)...)
		steered := slices.ContainsFunc(tried, (*probe).steers)
		for _, p := range tried {
			switch {
			case seen[p] && !p.isRepeated && e.landedOnlyWithOthers(p, landings):
				p.isRepeated = true
			case seen[p], p.isRepeated && !s.broke[p] && len(seen) == 0:
				p.forms = nil
			case s.broke[p]:
				p.forms = p.forms[1:]
			case round == 0: // a switch may be missing
			case len(seen) > 0, steered && !p.steers(): // another marker may have hidden it
			default:
				p.forms = p.forms[1:]
			}
		}
	}
	return all
}

func (p *probe) steers() bool { return p.use&steeringUses != 0 }

func (e *experiment) landedOnlyWithOthers(p *probe, landings []*landing) bool {
	own := slices.DeleteFunc(slices.Clone(landings), func(l *landing) bool { return l.key != p.key })
	standsAlone := func(l *landing) bool { return !slices.ContainsFunc(l.conditions, e.needsOtherValue) }
	return len(own) > 0 && !slices.ContainsFunc(own, standsAlone)
}

// output is what a template gave.
type output struct {
	text    string
	objects []manifest.Object
	failed  bool
	failure *render.Failure // nil if it is the YAML that is broken
	near    string          // the lines around broken YAML
}

var errTimedOut = errors.New("a render passed its limit on time")

func (e *experiment) render(changes []values.Change) (out output) {
	if e.err != nil {
		return output{failed: true}
	}
	result, err := e.tracer.Output(e.ctx, e.in, values.Apply(nil, changes...), []string{e.name})
	if result.Failure != nil && result.Failure.Kind == render.TimedOut {
		err = errTimedOut // to go on would make the schema depend on the speed of the machine
	}
	if e.err = err; err != nil || result.Failure != nil {
		return output{failed: true, failure: result.Failure}
	}
	out.text = result.Files[e.name]
	manifest.Parse(e.name, out.text).Each(e.name, e.validator, func(o manifest.Object) {
		switch identity := fmt.Sprint(o.Value["apiVersion"], o.Kind()); {
		case strings.Contains(identity, textMarkerPrefix): // no field of such an object is known
			out.failed, out.near = true, identity
		case !render.IsNeverApplied(o.Value):
			out.objects = append(out.objects, o)
		}
	}, func(invalid *manifest.InvalidYAML) { out.failed, out.near = true, invalid.Near })
	return out
}
