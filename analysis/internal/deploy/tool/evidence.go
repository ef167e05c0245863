package tool

import (
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Evidence is what one file shows of the way a deploy tool is installed.
type Evidence struct {
	// Topic is what it is about, such as the version of Flux.
	Topic string
	File  string
	// Shows names what is installed, as in "Flux v2.8.0".
	Shows string
	// Helm is the one that this embeds. It is zero if that cannot be told, as for a version called "stable".
	Helm release.Helm
	// Overrides reports an image tag, which replaces what the other files in and below its folder show.
	Overrides bool
}

func evidenceKey(topic string) Key { return Key{"evidence", topic} }

// IsEvidence reports whether the key stands for the evidence on a topic.
func (k Key) IsEvidence() bool { return k == evidenceKey(k.Name) }

// OfferEvidence records something that the reader's file shows.
func (r *Reader) OfferEvidence(e Evidence) {
	e.File = r.Path
	if !slices.Contains(r.Evidence, e) {
		r.Evidence = append(r.Evidence, e)
		r.Offer(evidenceKey(e.Topic), "")
	}
}

// EvidenceOn records a need, and returns what the files of the workspace show on a topic, in the order of their paths.
func (r *Reader) EvidenceOn(topic string) []Evidence {
	if r.Need(evidenceKey(topic)); r.LinksOnly() {
		return nil
	}
	return r.Workspace.EvidenceOn(topic)
}

// Relative names a file for people, by its path in the repository.
func (r *Reader) Relative(path string) string {
	if name, err := filepath.Rel(r.Root, path); err == nil {
		return filepath.ToSlash(name)
	}
	return path
}
