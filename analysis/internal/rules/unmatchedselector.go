package rules

import (
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var unmatchedSelector = &check.Rule{
	Code:     "unmatched-selector",
	Severity: finding.Warning,
	Summary:  "A selector misses the objects of its own release.",
	Doc: "A selector may be meant for another release. So one for pods or Services is reported only if it is one slip away from labels " +
		"of this release. That of a Prometheus is reported if it leaves out every monitor that is installed with it.",
	Needs: check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) []check.Flaw {
		return append(mistypedSelectors(objects), ignoredMonitors(objects)...)
	},
}

func mistypedSelectors(objects []manifest.Object) (flaws []check.Flaw) {
	var ofPods, ofServices []manifest.Field
	for _, pod := range manifest.Pods(objects) {
		ofPods = append(ofPods, pod.Labels)
	}
	for _, service := range manifest.OfKind(objects, "Service") {
		ofServices = append(ofServices, service.At("metadata", "labels"))
	}
	for _, o := range objects {
		selector, labelled := o.At("spec", "selector", "matchLabels"), ofPods
		switch o.Kind() {
		case "PodDisruptionBudget", "PodMonitor":
		case "Service":
			selector = o.At("spec", "selector")
		case "NetworkPolicy":
			selector = o.At("spec", "podSelector", "matchLabels")
		case "ServiceMonitor":
			labelled = ofServices
		default:
			continue
		}
		if !slices.ContainsFunc(labelled, func(labels manifest.Field) bool { return selects(selector, labels) }) {
			flaws = append(flaws, mistypedLabel(selector, labelled)...)
		}
	}
	return flaws
}

// mistypedLabel finds the labels that a selector would fit but for one slip.
func mistypedLabel(selector manifest.Field, labelled []manifest.Field) []check.Flaw {
	wanted, _ := selector.Value().(values.Map)
	for _, labels := range labelled {
		differing := slices.DeleteFunc(slices.Collect(maps.Keys(wanted)), func(key string) bool { return values.Equal(wanted[key], labels.Child(key).Value()) })
		if len(differing) != 1 {
			continue
		}
		label, other := selector.Child(differing[0]), labels.Child(differing[0])
		if fix.SlipOf(label.Text(), []string{other.Text()}) == "" {
			continue
		}
		return []check.Flaw{{Field: label, Others: []manifest.Field{other}, Report: func(p *check.Pass, v check.Value) *check.Draft {
			return p.Report(v, "%s selects nothing of this release: its label %s is one letter off that in %s", titleOf(label.Object), phrase.Key(label.Path), titleOf(other.Object)).
				Suggest(correction(v, label.Text(), other.Text())...).Suggest(correction(v, other.Text(), label.Text())...)
		}}}
	}
	return nil
}

// monitorSelectors names the field with which a Prometheus selects each kind.
var monitorSelectors = [][2]string{{"ServiceMonitor", "serviceMonitorSelector"}, {"PodMonitor", "podMonitorSelector"}, {"PrometheusRule", "ruleSelector"}}

func ignoredMonitors(objects []manifest.Object) (flaws []check.Flaw) {
	servers := manifest.OfKind(objects, "Prometheus")
	if len(servers) != 1 { // several share the monitors among them
		return nil
	}
	for _, selected := range monitorSelectors {
		monitors, field := manifest.OfKind(objects, selected[0]), servers[0].At("spec", selected[1])
		selector := labelSelectorIn(field)
		isSelected := func(o manifest.Object) bool { return selector.Matches(labelsOf(o)) }
		if len(monitors) == 0 || selector == nil || slices.ContainsFunc(monitors, isSelected) {
			continue
		}
		flaws = append(flaws, check.Flaw{Field: field, Curable: true, Report: func(p *check.Pass, v check.Value) *check.Draft {
			return p.Report(v, "%s selects no %s that this release installs, so Prometheus ignores them all", v.Name(), phrase.Text(selected[0])).AtKey()
		}})
	}
	return flaws
}

// labelSelectorIn returns nil if the field is absent or invalid.
func labelSelectorIn(field manifest.Field) labels.Selector {
	var written metav1.LabelSelector
	table, isMap := field.Value().(values.Map)
	if !isMap || runtime.DefaultUnstructuredConverter.FromUnstructured(table, &written) != nil {
		return nil
	}
	selector, _ := metav1.LabelSelectorAsSelector(&written)
	return selector
}

func labelsOf(o manifest.Object) labels.Set {
	set := labels.Set{}
	written, _ := o.At("metadata", "labels").Value().(values.Map)
	for key, value := range written {
		set[key] = fmt.Sprint(value)
	}
	return set
}
