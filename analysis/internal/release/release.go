// Package release is the model that every host is read into: a chart, and the
// ordered layers of values that it is given.
package release

import (
	"errors"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Release is a chart with the values that it is installed with.
type Release struct {
	Name, Namespace string      // "" if unknown
	Chart           ChartRef    // zero if there is none, or it cannot be evaluated
	Declared        source.Span // where the chart is named; zero for an enclosing or guessed chart
	// Layers come lowest first, without the chart's own values.yaml.
	Layers []*Layer
	// OwnDefaults reports that Layers is just the chart's own values.yaml.
	OwnDefaults bool
	// Guessed reports a link by convention, so that other layers may exist.
	Guessed bool
	// UnseenPeers reports a condition or loop in the declaring file, which may hide further releases that share its files.
	UnseenPeers bool
	HelmVersion int // 3, 4, or 0 if the host does not say
	KubeVersion string
	SkipSchema  bool // the host turns schema validation off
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
	// File is the file that ranges and edits refer to: an absolute path, or a flag such as "--set".
	File string
	Name string // for people: "values-prod.yaml", "set in main.tf"
	// Root is never nil. A set entry is a layer of its own: a chain of nodes
	// with their KeyRange in its name and their Range on its value.
	Root  *values.Node
	Route Route
	// Assigns is the path that a set entry assigns. The lists on the way keep their other items.
	Assigns values.Path
	// Syntax is why Helm refuses the layer's text. Root then holds what could be saved.
	Syntax *yamldoc.SyntaxError
	// Later holds the documents after the first, for a layer that is a YAML stream.
	Later []yamldoc.Document
	// Opaque reports that the layer may set keys that we cannot see.
	Opaque    bool
	Sensitive bool

	Editor Editor // nil if the layer cannot be edited
	// Cursor, if it is not nil, says what is being typed at an offset of File that lies in this layer.
	Cursor func(offset int) (yamldoc.Cursor, bool)
}

// Editor turns changes into edits, in the syntax of a host.
type Editor func(changes ...values.Change) ([]source.Edit, error)

// ErrNotEditable is returned for a change that the host's syntax leaves no clean way to make.
var ErrNotEditable = errors.New("this change cannot be written here")

// Edits turns changes, with paths from the root of the values, into edits of l.File.
// A value that the route cannot express moves its entry to where it can be, precedence kept.
func (l *Layer) Edits(changes ...values.Change) ([]source.Edit, error) {
	if l.Editor == nil {
		return nil, ErrNotEditable
	}
	return l.Editor(changes...)
}

// Unseen returns a layer that stands for values which cannot be read.
func Unseen(at source.Span, name string) *Layer {
	return &Layer{File: at.File, Name: name, Root: &values.Node{Value: values.Map{}, Range: at.Range}, Opaque: true}
}

// The rules of a [Note].
const (
	SetSyntax     = "set-syntax"
	HostSyntax    = "host-syntax"
	IgnoredValues = "ignored-values"
	MissingFile   = "missing-file"
	InvalidConfig = "invalid-config"
	YAMLSyntax    = "yaml-syntax"
)

// Note is a mistake in the host's own syntax.
type Note struct {
	Rule      string
	Place     source.Span
	Message   string // never repeats a value
	Warning   bool   // else an error; a missing file is shown as information
	Sensitive bool   // the line holds a secret
	Fixes     []NoteFix
}

// NoteFix mends a [Note] by editing its file.
type NoteFix struct {
	Title string
	Edits []source.Edit
	Safe  bool
}

// Offer adds a fix, unless making its edits failed.
func (n *Note) Offer(title string, safe bool, edit func() ([]source.Edit, error)) {
	if edits, err := edit(); err == nil && len(edits) > 0 {
		n.Fixes = append(n.Fixes, NoteFix{title, edits, safe})
	}
}
