// Package tool says what a deploy tool is to valuesls, and holds what the readers
// of all tools share: access to the workspace, and layers made from YAML.
package tool

import (
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
)

// Tool is a program that installs charts, such as Flux or Terraform.
type Tool struct {
	Name string
	// FileNames are the patterns, as in "*.tf", of the names that its files can have.
	FileNames []string
	// Takes reports whether a file with such a name may declare releases, or hold
	// parts of them. It is asked of every such file in the workspace, so it does not parse.
	Takes func(path string, text []byte) bool
	// Read reads a file that the tool takes. The text may be half typed. Several tools may take one file.
	Read func(r *Reader, text []byte)

	// ResemblesValues reports that Takes may also accept a values file. A file that is named like one is then not read.
	ResemblesValues bool
	// ReadsValues reports that the files which it takes are values files, and are linked as such too.
	ReadsValues bool
	// DetectTemplate may be nil. It is asked about a values file that no release
	// lists, and returns a mask if the text is a template in the tool's language.
	DetectTemplate func(text []byte) Mask
}

// Mask returns the text of a template with a hole for each part that is filled in later.
type Mask func(*embedded.Text) *embedded.Text
