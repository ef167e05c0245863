// Package release is the model that the files of every deploy tool are read into:
// a chart, and the ordered layers of values that it is given.
package release

import (
	"iter"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// ID identifies a release within one view of the files. Releases with equal IDs
// have the same chart and layers, whichever of their files was asked about.
type ID struct {
	// Declared is where the chart is named. It is zero for an enclosing or guessed chart.
	Declared source.Span
	// Instance tells apart the releases that have the same declaration, or none. It is not meant for people.
	Instance string
}

// Release is a chart with the values that it is installed with. It is immutable once a finder has returned it.
type Release struct {
	ID ID
	// Instance tells people this release from others of the same declaration: an overlay, environment, generator row or module call.
	Instance string
	// Root is the file at which its overlay or cluster starts, or "".
	Root string
	// Name and Namespace are as the files state them, and "" if unknown. They are never made up,
	// so whatever a render uses in the place of "" is an assumption that no finding may rest on.
	Name, Namespace string
	// Chart is zero if there is none, or it cannot be worked out. For a declared release, Unfollowed then says why.
	Chart ChartRef
	// ChartName is the name of a chart that cannot be located, as far as that is known.
	ChartName string
	// Git is the revision of another repository that should hold the chart, even if its download does not.
	Git GitRef
	// Unfollowed lists what goes unchecked apart from the layers. [Release.Gaps] lists everything.
	Unfollowed []Gap
	// Layers come lowest first. The chart's defaults lie below them all.
	Layers []*Layer
	// Inputs are the other files that it is worked out from, such as the values of a helmfile environment.
	Inputs []string
	// IsOnlyForValues reports whether a key in an input reaches nothing but the values of releases. It is nil if the tool cannot tell.
	IsOnlyForValues func(key source.Span) bool
	// Alternative reports one branch of a condition that cannot be worked out. It is
	// checked, but is not installed beside the release that has the condition unknown.
	Alternative bool
	// Parent is the release whose chart renders the declaration of this one, or nil.
	Parent *Release

	// Guessed reports a link by convention, so that other layers may exist.
	Guessed bool
	// UnseenPeers reports a condition or loop in the declaring file, which may hide further releases that share its files.
	UnseenPeers bool
	// ReplacesDefaults reports that the lowest layers take the place of the chart's values.yaml.
	ReplacesDefaults bool
	Target           Target
	Upgrade          Upgrade
	SkipSchema       bool // the deploy tool turns schema validation off
}

// Route is the way by which values reach Helm. It decides their types.
type Route uint8

// The routes.
const (
	File      Route = iota // a YAML document: numbers are float64
	Set                    // --set: whole numbers are int64, and fractions are strings
	SetString              // --set-string
)

// Layer is one source of values. It is immutable.
type Layer struct {
	Name string // for people: "values-prod.yaml", "set in main.tf"
	// Root is never nil. A set entry is a layer of its own: a chain of nodes
	// with their KeyRange in its name and their Range on its value.
	Root  *values.Node
	Route Route
	// Assigns is the path that a set entry assigns. The lists on the way keep their other items.
	Assigns values.Path
	// ReplacesList reports that they do not, as with Terraform's set_wo.
	ReplacesList bool
	// Syntax is why Helm refuses the layer's text. Root then holds what could be saved.
	// Its ranges, like those of Later, lie in the file of Root.
	Syntax *yamldoc.SyntaxError
	// Later holds the documents after the first, for a layer that is a YAML stream.
	Later []yamldoc.Document
	// DroppedNulls are the nulls that are written in it, and that the deploy tool does not pass on.
	DroppedNulls []*values.Node
	// WhyDropped is a clause that says so, and KeepsNull names where a null would reach Helm.
	WhyDropped, KeepsNull string
	// Opaque reports that the layer may set keys that we cannot see.
	Opaque bool
	// Gaps says why it is opaque. It is empty for an optional layer that is not at hand.
	Gaps      []Gap
	Sensitive bool

	// Git is set for a file of another Git repository. Until that is downloaded, the layer is opaque.
	Git GitRef

	// Defaults marks the chart's own values.yaml, in the release that checks that file against its chart.
	// That release has no other layer.
	Defaults bool

	// WithText, if it is not nil, returns the layer that the same values file gives with another text.
	WithText func(text []byte) *Layer

	Editor Editor // nil if the layer cannot be edited
	// Cursor, if it is not nil, says what is being typed at an offset that lies in this layer.
	Cursor func(file string, offset int) (yamldoc.Cursor, bool)
}

// Span returns where the root is written, which identifies the layer. Other nodes may lie in other files.
func (l *Layer) Span() source.Span { return l.Root.Span() }

// OpaqueLayer returns a layer that stands for values which cannot be read, and is no gap.
func OpaqueLayer(at source.Span, name string) *Layer {
	return &Layer{Name: name, Root: &values.Node{Value: values.Map{}, File: at.File, Range: at.Range}, Opaque: true}
}

// IsBareChart reports whether the release is a chart with nothing but its own values.yaml, which nobody is known to install.
func (r *Release) IsBareChart() bool {
	return slices.ContainsFunc(r.Layers, func(l *Layer) bool { return l.Defaults })
}

// Files yields each file that the release is declared in or takes values from, some of them repeatedly.
func (r *Release) Files() iter.Seq[string] {
	return func(yield func(string) bool) {
		give := func(file string) bool { return file == "" || yield(file) }
		for _, file := range append([]string{r.ID.Declared.File}, r.Inputs...) {
			if !give(file) {
				return
			}
		}
		for _, l := range r.Layers {
			if !give(l.Root.File) {
				return
			}
		}
		for _, l := range r.Layers {
			for n := range l.Root.All() {
				if !give(n.File) || !give(n.KeyFile) {
					return
				}
			}
		}
	}
}
