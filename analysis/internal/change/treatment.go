package change

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/render"
)

// Treatment is what an upgrade does to an installed object.
type Treatment uint8

// The treatments.
const (
	Left               Treatment = iota // also if there is no such object any more, or nothing is known
	Patched                             // or applied on the server
	Replaced                            // by a request with the whole object, which the server judges as an update
	RecreatedIfRefused                  // deleted and created, if the update fails
	Recreated                           // deleted and created
	CreatedAgain                        // without being deleted, which the server refuses
	Deleted
	// MaybeDeleted is an object that is no longer rendered for an applier of which it is not known whether it prunes.
	MaybeDeleted
)

// TreatmentOf says what the release's deploy tool does to an object that was installed.
func (c *Comparison) TreatmentOf(o Object) Treatment {
	before, after := c.Before.Instance().Release, c.After.Instance().Release
	isCleanedUp := o.Kind == "Job" && o.Before.At("spec", "ttlSecondsAfterFinished").Value() != nil
	isHandedOver := before.Upgrade.Applier != after.Upgrade.Applier
	isNameAssumed := (before.Name == "") != (after.Name == "") // so that the renders differ in what may not change
	switch {
	case o.IsAdded(), o.Name == "", o.Repeat > 0, isCleanedUp, isHandedOver, isNameAssumed:
		return Left
	case o.IsRemoved() && !c.Uninstalls() && slices.ContainsFunc(c.Objects, func(other Object) bool { return c.mayBeSame(o, other) }):
		return Left
	case after.Upgrade.Applier == release.ByHelm:
		return c.treatmentByHelm(o)
	}
	return c.treatmentBySync(o, after.Upgrade)
}

// mayBeSame reports whether an added object may be a removed one, whose namespace was or now is the release's own.
func (c *Comparison) mayBeSame(removed, added Object) bool {
	was := cmp.Or(removed.Namespace, c.Before.Instance().Release.Namespace)
	now := cmp.Or(added.Namespace, c.After.Instance().Release.Namespace)
	isNamesake := added.Group == removed.Group && added.Kind == removed.Kind && added.Name == removed.Name
	isNamespaceUnknown := was == "" || now == "" || render.HoldsStandIn(now)
	return added.IsAdded() && isNamesake && (was == now || isNamespaceUnknown)
}

// IsMoved reports whether an object goes to another namespace along with its release.
func (c *Comparison) IsMoved(o Object) bool { return o.Namespace == "" && c.changesNamespace() }

func (c *Comparison) changesNamespace() bool {
	was, now := c.Before.Instance().Release.Namespace, c.After.Instance().Release.Namespace
	return was != "" && now != "" && was != now
}

func (c *Comparison) isRenamed() bool {
	return c.Before.Instance().Release.Name != c.After.Instance().Release.Name || c.changesNamespace()
}

// Uninstalls reports whether the deploy tool uninstalls the release and installs it anew.
func (c *Comparison) Uninstalls() bool {
	before, after := c.Before.Instance(), c.After.Instance()
	hasOtherChart := before.Chart.Helm.Name() != after.Chart.Helm.Name()
	upgrade := after.Release.Upgrade
	if upgrade.UninstallsOnRename && c.isRenamed() {
		return true
	}
	return upgrade.UninstallsOnOtherChart && hasOtherChart
}

// IsKeptFromHelm reports whether an installed object has the resource policy that stops Helm from deleting it.
func IsKeptFromHelm(o manifest.Object) bool { return o.Annotation("helm.sh/resource-policy") == "keep" }

func (c *Comparison) treatmentByHelm(o Object) Treatment {
	after := c.After.Instance()
	wasHook, isHook := render.IsHook(o.Before.Value), render.IsHook(o.After.Value)
	becomesHook := isHook && !wasHook
	leavesRelease := c.Uninstalls() || o.IsRemoved() || becomesHook
	switch {
	case c.isRenamed() && !c.Uninstalls(): // A second release is installed beside the first.
		return Left
	case leavesRelease && (wasHook || IsKeptFromHelm(o.Before)):
		return Left
	case leavesRelease:
		return Deleted
	case isHook:
		return treatmentOfHook(o, after.Target.Apply)
	case wasHook: // It may be gone, and otherwise it depends on the deploy tool whether Helm adopts it.
		return Left
	case after.Release.Upgrade.Replaces && after.Target.Apply == release.ClientSide:
		return Replaced
	}
	return Patched
}

func treatmentOfHook(o Object, apply release.Apply) Treatment {
	const annotation = "helm.sh/hook-delete-policy"
	policies := listed(o.After, annotation)
	switch {
	case !render.RunsOn(o.After.Value, "upgrade"), slices.Contains(listed(o.Before, annotation), "hook-succeeded"):
		return Left
	case len(policies) == 0, slices.Contains(policies, "before-hook-creation"):
		return Recreated
	case !render.RunsOn(o.Before.Value, "install"): // It may never have run.
		return Left
	case apply == release.ServerSide:
		return Patched
	}
	return CreatedAgain
}

// treatmentBySync follows Argo CD. Another applier may be Argo CD or Flux, so the annotations of both count for it.
func (c *Comparison) treatmentBySync(o Object, upgrade release.Upgrade) Treatment {
	hasOption := func(option string) bool {
		return slices.Contains(listed(o.Before, syncOptions), option) || slices.Contains(listed(o.After, syncOptions), option)
	}
	forces, replaces := hasOption("force=true"), upgrade.Replaces || hasOption("replace=true")
	isForcedByFlux := upgrade.Applier == release.ByOther && strings.EqualFold(o.After.Annotation("kustomize.toolkit.fluxcd.io/force"), "enabled")
	switch {
	case o.IsRemoved(), c.IsMoved(o):
		return treatmentOfPruned(o.Before, upgrade)
	case isSyncHook(o.Before), isSyncHook(o.After):
		return treatmentOfSyncHook(o)
	case forces && replaces:
		return Recreated
	case slices.Contains(upgrade.PartlyAppliedKinds, o.Kind), slices.Contains(upgrade.PartlyAppliedKinds, "*"):
		return Left
	case forces, isForcedByFlux:
		return RecreatedIfRefused
	case replaces:
		return Replaced
	}
	return Patched
}

const (
	syncOptions = "argocd.argoproj.io/sync-options"
	syncHook    = "argocd.argoproj.io/hook"
)

// treatmentOfPruned passes over Delete=false and Helm's resource policy under Argo CD, where they count only when the Application is deleted.
func treatmentOfPruned(o manifest.Object, upgrade release.Upgrade) Treatment {
	options := listed(o, syncOptions)
	switch {
	case upgrade.KeepsRemoved, isSyncHook(o), slices.Contains(options, "prune=false"), slices.Contains(options, "prune=confirm"):
		return Left
	case upgrade.Applier == release.ByArgoCD:
		return Deleted
	case IsKeptFromHelm(o), strings.EqualFold(o.Annotation("kustomize.toolkit.fluxcd.io/prune"), "disabled"):
		return Left
	}
	return MaybeDeleted
}

func isSyncHook(o manifest.Object) bool {
	return render.IsHook(o.Value) || o.Annotation(syncHook) != ""
}

// treatmentOfSyncHook takes a hook for Argo CD's, which runs Helm's hooks for an install on every sync too.
func treatmentOfSyncHook(o Object) Treatment {
	policiesOf := func(o manifest.Object) []string {
		return slices.Concat(listed(o, "argocd.argoproj.io/hook-delete-policy"), listed(o, "helm.sh/hook-delete-policy"))
	}
	has := func(o manifest.Object, argoCD, helm string) bool {
		return slices.Contains(policiesOf(o), argoCD) || slices.Contains(policiesOf(o), helm)
	}
	runsOnSync := func(o manifest.Object) bool {
		if phases := listed(o, syncHook); len(phases) > 0 {
			return slices.Contains(phases, "presync") || slices.Contains(phases, "sync") || slices.Contains(phases, "postsync")
		}
		return render.RunsOn(o.Value, "install") || render.RunsOn(o.Value, "upgrade")
	}
	switch {
	case !runsOnSync(o.Before), !runsOnSync(o.After), has(o.Before, "hooksucceeded", "hook-succeeded"):
		return Left
	case len(policiesOf(o.After)) == 0, has(o.After, "beforehookcreation", "before-hook-creation"):
		return Recreated
	}
	return Patched
}

// listed returns the items of an annotation that is a list with commas, in lower case.
func listed(o manifest.Object, annotation string) []string {
	return strings.FieldsFunc(strings.ToLower(o.Annotation(annotation)), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}
