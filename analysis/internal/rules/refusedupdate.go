package rules

import (
	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var refusedUpdate = &check.Rule{
	Code:     "refused-update",
	Severity: finding.Error,
	Summary:  "The chart would install, but Kubernetes refuses to change the installed object in this way.",
	Doc: `Each changed object is judged by Kubernetes' own rules for updates, or by the transition rules of its CRD. Selectors,
a StatefulSet's claim templates, a Job's template and a cluster IP cannot change, for example, and a claim cannot shrink.
Helm's ` + "`--force`" + ` makes no difference. [Deploy tools](deploy-tools.md#what-an-upgrade-does) says which objects are created anew instead.

Nothing is reported where only the cluster knows the answer: whether a claim's class lets it grow, or whether a class, volume or
address that you now name is the one that the object was given. Nor is a field that depends on chance, on ` + "`lookup`" + `, or on
` + "`.Release.Revision` or `.Release.IsUpgrade`.",
	Upgrade: func(p *check.Pass, u check.Upgrade) {
		for o := range u.Changed() {
			switch treatment := u.TreatmentOf(o); treatment {
			case change.Patched, change.Replaced:
				for _, refusal := range p.Refusals(o, treatment) {
					reportRefusal(p, o, refusal)
				}
			case change.CreatedAgain:
				if p.IsSteady(o, nil) {
					p.ReportChange(o, nil, "the upgrade will fail: the hook %s exists already; add before-hook-creation to its hook-delete-policy, or delete it first", titleOf(o.After))
				}
			default:
			}
		}
	},
}

func reportRefusal(p *check.Pass, o change.Object, v values.Violation) {
	what := check.Msg("%s of %s %s", v.Path, titleOf(o.After), phrase.Text(v.Detail))
	if v.Unsure {
		p.ReportChange(o, v.Path, "the upgrade may fail: %s (your cluster's CRD may differ from the schema used here)", what).Severity(finding.Warning)
		return
	}
	p.ReportChange(o, v.Path, "the upgrade will fail: %s; undo the change%s", what, wayAround(o, v))
}

// wayAround says how to make a refused change all the same. It never advises deleting what may hold data.
func wayAround(o change.Object, v values.Violation) phrase.Text {
	const orphan = "kubectl delete --cascade=orphan"
	isIn := func(field string) bool { return v.Path.HasPrefix(values.Keys("spec", field)) }
	switch {
	case o.After.IsCustom(), o.Kind == "PersistentVolume":
		return ""
	case o.Kind == claimKind:
		return ", or move the data to a new claim"
	case isIn("strategy"):
		return ", or first make it with kubectl patch, setting rollingUpdate to null"
	case o.Kind == "StatefulSet" && isIn("selector"):
		return ", or first remove it with " + orphan + " and relabel its pods"
	case o.Kind == "StatefulSet" && len(droppedClaimTemplates(o)) > 0:
		return ", or first remove it with " + orphan + ", after which its pods no longer get the data in their claims"
	case o.Kind == "StatefulSet" && v.Path.Key() == "storage":
		return ", or first remove it with " + orphan + ", and resize its claims yourself"
	case o.Kind == "StatefulSet":
		return ", or first remove it with " + orphan + ", which leaves its pods and claims as they are"
	case o.Kind == "Deployment", o.Kind == "DaemonSet", o.Kind == "ReplicaSet":
		return ", or delete it first, which stops its pods"
	case o.Kind == "Secret":
		return ", or save its data and delete it first"
	}
	return ", or delete it first"
}
