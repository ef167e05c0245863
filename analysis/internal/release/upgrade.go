package release

// Applier is the program that brings a release's objects into the cluster.
type Applier uint8

// The appliers.
const (
	ByHelm Applier = iota // also on behalf of Flux, helmfile or Terraform
	ByArgoCD
	// ByOther stands for whatever applies the output of Kustomize or of Terraform's helm_template.
	ByOther
)

// Upgrade says what a deploy tool does to an installed release that has changed. The zero value is a plain "helm upgrade".
type Upgrade struct {
	Applier Applier
	// Replaces reports that it sends whole objects instead of patches, as Helm's --force does. That deletes none.
	Replaces bool
	// KeepsRemoved reports that an object which is no longer rendered stays until someone prunes it.
	KeepsRemoved bool
	// UninstallsOnRename reports that the release is uninstalled when its name or namespace
	// changes, and UninstallsOnOtherChart that it is when the name of its chart does.
	UninstallsOnRename, UninstallsOnOtherChart bool
	// PartlyAppliedKinds lists the kinds of which some fields keep the value that the cluster has. "*" stands for all.
	PartlyAppliedKinds []string
}
