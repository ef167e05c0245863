package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

const claimKind = "PersistentVolumeClaim"

var lostClaim = &check.Rule{
	Code:     "lost-claim",
	Severity: finding.Warning,
	Summary:  "The upgrade deletes a PersistentVolumeClaim, or starts a StatefulSet's pods on empty volumes.",
	Doc: `A claim that is removed or renamed is deleted, and its data goes with it unless its volume's reclaim policy is Retain.
An annotation that keeps the claim must be installed before the change that removes it.
[Deploy tools](deploy-tools.md#what-an-upgrade-does) lists those annotations.

A StatefulSet's claims are named after it and its claim templates, so under another name its pods get new ones. The old claims
stay, unless its ` + "`persistentVolumeClaimRetentionPolicy`" + ` says Delete. If they stay and nothing takes the StatefulSet's place,
the finding is only information.`,
	Upgrade: func(p *check.Pass, u check.Upgrade) {
		for _, o := range u.Objects {
			isClaim := o.Group == "" && o.Kind == claimKind
			hasClaims := o.Group == "apps" && o.Kind == "StatefulSet" && len(claimTemplates(o.Before)) > 0
			if !isClaim && !hasClaims {
				continue
			}
			switch d, isDeleted := deletionOf(p, u, o); {
			case isDeleted && isClaim:
				p.ReportChange(o, d.due, "%s, and its data with it unless the volume is retained%s", d.what, howToKeep(p, u, o))
			case isDeleted:
				reportDeletedSet(p, u, o, d)
			case hasClaims:
				reportScaledSet(p, u, o)
			}
		}
	},
}

// A deletion is that of an installed object in an upgrade.
type deletion struct {
	what check.Message
	due  values.Path // the field whose change brings it about, or nil for the whole object
}

func deletionOf(p *check.Pass, u check.Upgrade, o change.Object) (d deletion, isDeleted bool) {
	title, isChanged := titleOf(o.Before), !values.Equal(o.Before.Value, o.After.Value)
	switch treatment := u.TreatmentOf(o); {
	case treatment == change.Deleted && u.Uninstalls():
		d.what = check.Msg("the release is uninstalled and installed anew, which deletes %s", title)
	case treatment == change.Deleted:
		d.what = check.Msg("the upgrade deletes %s", title)
	case treatment == change.MaybeDeleted:
		d.what = check.Msg("pruning deletes %s", title)
	case treatment == change.Recreated && isChanged:
		d.what = check.Msg("the upgrade deletes %s to create it anew", title)
	case treatment == change.RecreatedIfRefused:
		refusals := p.Refusals(o, treatment)
		if len(refusals) == 0 {
			return d, false
		}
		d = deletion{check.Msg("forcing the change deletes %s", title), refusals[0].Path}
	default:
		return d, false
	}
	return d, p.IsSteady(o, nil)
}

func howToKeep(p *check.Pass, u check.Upgrade, o change.Object) phrase.Text {
	switch applier := p.Release.Upgrade.Applier; {
	case u.TreatmentOf(o) != change.Deleted:
		return ""
	case applier == release.ByArgoCD && change.IsKeptFromHelm(o.Before):
		return "; Argo CD prunes it in spite of helm.sh/resource-policy, so first give it the sync option Prune=false"
	case applier == release.ByArgoCD:
		return "; to keep it, first give it the sync option Prune=false"
	}
	return "; to keep it, first install it with the annotation helm.sh/resource-policy: keep"
}

func reportDeletedSet(p *check.Pass, u check.Upgrade, o change.Object, d deletion) {
	claims := claimNames(o.Before, claimTemplates(o.Before))
	const stay = "%s, and the pods in its place start without the data in the claims %s, which stay behind"
	switch next, hasNext := successorOf(u, o); {
	case retention(o.Before, "whenDeleted") == "Delete":
		p.ReportChange(o, d.due, "%s, and by its retention policy also the claims %s", d.what, claims)
	case !hasNext:
		p.ReportChange(o, d.due, "%s; its claims %s stay behind, unused", d.what, claims).Severity(finding.Information)
	case u.IsMoved(o), next.Key != o.Key && !mountsClaimOf(next.After, o.Before):
		p.ReportChange(o, d.due, stay, d.what, claims)
	case next.Key == o.Key && len(droppedClaimTemplates(o)) > 0:
		p.ReportChange(o, d.due, stay, d.what, claimNames(o.Before, droppedClaimTemplates(o)))
	}
}

func reportScaledSet(p *check.Pass, u check.Upgrade, o change.Object) {
	path := values.Keys("spec", "replicas")
	was, wasSet := values.Float(o.Before.At(path...).Value())
	now, isSet := values.Float(o.After.At(path...).Value())
	hasFewerReplicas := wasSet && isSet && now < was
	isScaledDown := hasFewerReplicas && u.TreatmentOf(o) != change.Left
	if isScaledDown && retention(o.After, "whenScaled") == "Delete" && p.IsSteady(o, path) {
		p.ReportChange(o, path, "by its retention policy, %s deletes those of the claims %s whose pods it removes", titleOf(o.After), claimNames(o.Before, claimTemplates(o.Before)))
	}
}

// successorOf returns the workload that takes the place of a StatefulSet: itself, or else a new one that has its name,
// comes from its template, or has one of its claim templates.
func successorOf(u check.Upgrade, o change.Object) (change.Object, bool) {
	if !o.IsRemoved() {
		return o, true
	}
	for _, next := range u.Objects {
		if !next.IsAdded() || (next.Kind != "StatefulSet" && next.Kind != "Deployment") {
			continue
		}
		sharesClaim := slices.ContainsFunc(claimTemplates(next.After), func(name string) bool { return slices.Contains(claimTemplates(o.Before), name) })
		if next.Name == o.Name || next.After.File == o.Before.File || sharesClaim {
			return next, true
		}
	}
	return change.Object{}, false
}

// mountsClaimOf reports whether a workload names one of a StatefulSet's claims, as a chart's existingClaim makes it do.
func mountsClaimOf(workload, set manifest.Object) bool {
	mounted := manifest.Texts(workload.At("spec", "template", "spec").Find("volumes", each, "persistentVolumeClaim", "claimName"))
	return slices.ContainsFunc(claimTemplates(set), func(template string) bool {
		return slices.ContainsFunc(mounted, func(claim string) bool { return strings.HasPrefix(claim, claimPrefix(set, template)) })
	})
}

func claimTemplates(set manifest.Object) []string {
	return manifest.Texts(set.At("spec").Find("volumeClaimTemplates", each, "metadata", "name"))
}

// droppedClaimTemplates lists those that a StatefulSet no longer has, unless it now mounts their claims by name.
func droppedClaimTemplates(o change.Object) []string {
	return slices.DeleteFunc(claimTemplates(o.Before), func(name string) bool {
		return slices.Contains(claimTemplates(o.After), name) || mountsClaimOf(o.After, o.Before)
	})
}

func claimPrefix(set manifest.Object, template string) string {
	return template + "-" + set.Name() + "-"
}

func claimNames(set manifest.Object, templates []string) phrase.Text {
	names := make([]string, len(templates))
	for i, template := range templates {
		names[i] = render.RevealUnknown(claimPrefix(set, template), phrase.NotKnown) + "*"
	}
	return phrase.Text(phrase.List(names, "and"))
}

func retention(set manifest.Object, when string) string {
	return set.At("spec", "persistentVolumeClaimRetentionPolicy", when).Text()
}
