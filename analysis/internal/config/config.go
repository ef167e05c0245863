// Package config reads .valuesls.yaml.
package config

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// FileName is the name of the settings file.
const FileName = ".valuesls.yaml"

// Config holds the settings of one file. The zero value sets nothing.
type Config struct {
	Path        string // "" if there is none
	KubeVersion string
	HelmVersion int
	APIVersions []string
	Releases    []Release
	Fleets      []Fleet
	CRDs        []string // absolute files or folders
	// CRDCatalog is the address of the catalogue from which the schemas of custom resources are fetched, or "".
	CRDCatalog string
	Schemas    []Schema
	Sources    Sources
	// RuleNames lists every rule code mentioned, so that the caller can report unknown ones.
	RuleNames []RuleName
	// Findings lists the mistakes in the settings. The others still count.
	Findings []finding.Finding

	overrides []override
	exclude   []string
}

// Release is an entry of "releases". Its nodes are strings, and keep their place for messages.
type Release struct {
	Name, Namespace, Version string
	Chart                    *values.Node
	Values                   []ValuesFile
	Set, SetString           []*values.Node
	KubeVersion              string
	HelmVersion              int
	APIVersions              []string
}

// ValuesFile is an item of "values".
type ValuesFile struct {
	*values.Node
	Optional bool // it is left out if it does not exist
}

// Schema is an extra JSON Schema for the given versions of a chart.
type Schema struct{ Chart, Versions, File string }

// RuleName is a rule code and the place where it is written.
type RuleName struct {
	Code  string
	Range source.Range
}

// override sets severities. Without files or keys it holds for all.
type override struct {
	files []string
	keys  []values.Path
	rules map[string]string
}

// JudgesLike reports whether two settings agree in all that bears on a release's findings, apart from the release's own entry.
func (c *Config) JudgesLike(other *Config) bool {
	judging := func(c *Config) Config {
		return Config{
			KubeVersion: c.KubeVersion, HelmVersion: c.HelmVersion, APIVersions: c.APIVersions,
			CRDs: c.CRDs, CRDCatalog: c.CRDCatalog, Schemas: c.Schemas, Sources: c.Sources, overrides: c.overrides,
		}
	}
	return reflect.DeepEqual(judging(c), judging(other))
}

// Severity returns "error", "warning", "information", "hint", "off", or "" if the settings do not say.
func (c *Config) Severity(rule, file string, key values.Path) string {
	severity := ""
	for _, o := range c.overrides {
		inFiles := len(o.files) == 0 || c.matchesFile(o.files, file)
		inKeys := len(o.keys) == 0 || slices.ContainsFunc(o.keys, func(p values.Path) bool { return covers(p, key) })
		if inFiles && inKeys {
			severity = cmp.Or(o.rules[rule], severity)
		}
	}
	return severity
}

// Excludes reports whether file is left out when a folder is checked.
func (c *Config) Excludes(file string) bool { return c.matchesFile(c.exclude, file) }

// matchesFile reports whether a glob matches file or a folder that holds it.
func (c *Config) matchesFile(globs []string, file string) bool {
	relative, err := filepath.Rel(filepath.Dir(c.Path), file)
	if err != nil {
		return false
	}
	relative = filepath.ToSlash(relative)
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, relative) || doublestar.MatchUnvalidated(glob+"/**", relative)
	})
}

// covers reports whether pattern matches key or one of its parents. In it, * stands for one step and ** for any number.
func covers(pattern, key values.Path) bool {
	// reached[i] reports that the steps so far match key[:i].
	reached := make([]bool, len(key)+1)
	reached[0] = true
	for _, step := range pattern {
		for i := len(key); i >= 0; i-- {
			if step == "**" {
				reached[i] = slices.Contains(reached[:i+1], true)
			} else {
				stepMatches := i > 0 && (step == "*" || step == key[i-1])
				reached[i] = stepMatches && reached[i-1]
			}
		}
	}
	return slices.Contains(reached, true)
}
