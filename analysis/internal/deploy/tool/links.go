package tool

import (
	"slices"
)

// Key names something that one file needs and another may offer, such as a ConfigMap.
type Key struct{ Kind, Name string }

// FileKey is needed by a release that lists the values file at path.
func FileKey(path string) Key { return Key{"file", path} }

// IsFile reports whether the key is a [FileKey].
func (k Key) IsFile() bool { return k == FileKey(k.Name) }

// FolderKey is needed by a release that lists a file below dir, by a path that is partly unknown.
func FolderKey(dir string) Key { return Key{"folder", dir} }

// IncludeKey is needed by a file whose releases may all take values from the file at path.
func IncludeKey(path string) Key { return Key{"include", path} }

// Ref is a key in a namespace, which is "" if it is not stated.
type Ref struct {
	Key
	Namespace string
}

// Offer is something that a file holds for others.
type Offer struct {
	Ref
	// HoldsValues reports that it can be a layer of the releases that need it.
	HoldsValues bool
}

// Links is how a file relates to others. It is what the workspace's index keeps of the file.
type Links struct {
	Needs  []Ref
	Offers []Offer
	// Dependencies lists the other files and folders that these links were worked out from.
	Dependencies []string
	// Evidence is what it shows of the way the deploy tools are installed.
	Evidence []Evidence
	// Expansions holds what each environment or generator row needs.
	Expansions map[string][]Ref
}

// Workspace is the rest of the workspace, as a reader sees it.
type Workspace interface {
	// Offering returns the files nearest to from that offer the key, in a namespace that may match.
	Offering(want Ref, from string) []string
	// SkipsValues reports that the files which a release lists need not be parsed.
	SkipsValues() bool
	// IsOffered reports whether any file offers the key.
	IsOffered(key Key) bool
	// Names lists the names of all that is offered of a kind.
	Names(kind string) []string
	// EvidenceOn returns what the files show on a topic, in the order of their paths. The caller must not change it.
	EvidenceOn(topic string) []Evidence
}

// LinksOnly reports whether the file is being read for the index, which wants only its links.
// No layer is loaded then, and no other file offers anything.
func (r *Reader) LinksOnly() bool { return r.Workspace == nil }

// DependOn records that the links of the file depend on another file, or on what a folder holds.
func (r *Reader) DependOn(path string) { r.Dependencies = append(r.Dependencies, path) }

// Need records that the file needs something from another.
func (r *Reader) Need(key Key) { r.Needs = append(r.Needs, Ref{Key: key}) }

// Offer records that the file offers something to others.
func (r *Reader) Offer(key Key, namespace string) {
	r.Offers = append(r.Offers, Offer{Ref: Ref{key, namespace}})
}

// OfferValues is like [Reader.Offer], for something that can be a layer.
func (r *Reader) OfferValues(key Key, namespace string) {
	r.Offers = append(r.Offers, Offer{Ref: Ref{key, namespace}, HoldsValues: true})
}

// Offering records a need, and returns the nearest files that offer it.
func (r *Reader) Offering(want Ref) []string {
	r.Needs = append(r.Needs, want)
	if r.LinksOnly() {
		return nil
	}
	return r.Workspace.Offering(want, r.Path)
}

// IsOffered records a need, and reports whether any file offers the key.
func (r *Reader) IsOffered(key Key) bool {
	r.Need(key)
	return !r.LinksOnly() && r.Workspace.IsOffered(key)
}

// IsAskedAbout reports whether the findings in a file may be wanted.
func (r *Reader) IsAskedAbout(path string) bool {
	return r.Wanted == nil || slices.Contains(r.Wanted, FileKey(path))
}
