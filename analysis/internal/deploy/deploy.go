// Package deploy answers which releases a file declares or feeds. A release
// is a chart with its ordered layers of values.
//
// The model lies in package release, and each deploy tool has a package that reads
// its files into that model. This package links files to releases, through an index
// of what each file needs from others and offers to them.
package deploy

import (
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Result is what is known of one file.
type Result struct {
	// Releases are those that the file declares or feeds. A values file
	// without a chart gets one with a zero Chart, and other files get none.
	Releases []*release.Release
	Findings []finding.Finding // in the file
	// Gaps are the parts of the file that may declare releases and are not followed. Each release has its own gaps too.
	Gaps []release.Gap
	// MayHoldValues reports a file without releases that is not plainly something
	// else, such as a manifest or a workflow. It goes unchecked if the user names it.
	MayHoldValues bool
	Config        *config.Config // in force for the file; never nil
}
