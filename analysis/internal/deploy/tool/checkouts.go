package tool

import "github.com/valuesls/valuesls/analysis/internal/release"

// Checkouts is the part of the download cache that holds revisions of Git repositories.
type Checkouts interface {
	// GitDir returns the folder that holds them all, or "".
	GitDir() string
	Checkout(ref release.GitRef) release.Checkout
}

// Checkout returns the place of a revision in the download cache. It is zero if the revision cannot be downloaded.
func (r *Reader) Checkout(ref release.GitRef) release.Checkout {
	if r.Choices.Checkouts == nil {
		return release.Checkout{}
	}
	checkout := r.Choices.Checkouts.Checkout(ref)
	if checkout.Dir != "" {
		r.DependOn(checkout.Dir)
	}
	return checkout
}

// IsElsewhere reports whether a path is not in the work tree, and nothing there explains why.
func (r *Reader) IsElsewhere(path string, absence Absence) bool {
	if absence == Fails || !r.IsMissing(path) {
		return false
	}
	return absence != FailsIfMisspelt || r.similarPath(path) == ""
}
