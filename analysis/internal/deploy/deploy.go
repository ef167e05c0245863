// Package deploy answers which releases a file declares or feeds. A release
// is a chart with its ordered layers of values.
//
// The model lies in package release, and each host has a package that reads
// its files into that model. This package links files to them.
package deploy

import (
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/release"
)

type (
	// Release is a chart with its layers.
	Release = release.Release
	// Layer is one source of values.
	Layer = release.Layer
	// Route is the way by which values reach Helm.
	Route = release.Route
	// ChartRef names a chart.
	ChartRef = release.ChartRef
	// Note is a mistake in a host's own syntax.
	Note = release.Note
	// NoteFix mends a [Note].
	NoteFix = release.NoteFix
)

// The routes, and the stand-in for an unknown value in a list.
const (
	File        = release.File
	Set         = release.Set
	SetString   = release.SetString
	Placeholder = release.Placeholder
)

// Result is what is known of one file.
type Result struct {
	// Releases are those that the file declares or feeds. A values file
	// without a chart gets one with a zero Chart, and other files get none.
	Releases []*Release
	Notes    []Note         // in the file
	Config   *config.Config // in force for the file; never nil
}
