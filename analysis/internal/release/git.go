package release

import (
	"slices"
	"strings"
)

// GitRef names a revision of a Git repository.
type GitRef struct {
	URL string
	// Revision is a branch, a tag, the full name of a reference, a commit or a range of versions. It is "" for the default branch.
	Revision string
}

// IsZero reports whether the reference names no repository.
func (g GitRef) IsZero() bool { return g.URL == "" }

// ShortRevision returns the revision without the refs/heads/ or refs/tags/ of a full name.
func (g GitRef) ShortRevision() string {
	return strings.TrimPrefix(strings.TrimPrefix(g.Revision, "refs/heads/"), "refs/tags/")
}

// Checkout is the place of a revision's files in the download cache.
type Checkout struct {
	Dir        string // "" if the revision cannot be downloaded
	Downloaded bool
	// Fixed reports a tag or a commit. Anything else may have moved since the download.
	Fixed bool
}

// GitRefs lists the revisions of other repositories that the release takes its chart or its values from.
func (r *Release) GitRefs() (refs []GitRef) {
	hasChosenChart := !r.Chart.IsZero() && r.Chart.Git.IsZero() // as in a comment
	if !r.Git.IsZero() && !hasChosenChart {
		refs = append(refs, r.Git)
	}
	for _, l := range r.Layers {
		if !l.Git.IsZero() && !slices.Contains(refs, l.Git) {
			refs = append(refs, l.Git)
		}
	}
	return refs
}
