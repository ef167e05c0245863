package report

import (
	"cmp"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis"
)

// object is a SARIF object. The schema, which the tests validate against, gives their shapes.
type object = map[string]any

// SARIF returns the report in SARIF 2.1.0, describing those of rules that it uses.
func (r *Report) SARIF(rules []analysis.Rule) string {
	results, descriptors := []object{}, []object{}
	for i, fingerprint := range r.fingerprints() {
		results = append(results, r.sarifResult(r.Diagnostics[i], fingerprint))
	}
	for _, rule := range rules {
		if slices.ContainsFunc(r.Diagnostics, func(d diagnostic) bool { return d.Rule == rule.Code }) {
			descriptors = append(descriptors, object{
				"id":                   rule.Code,
				"shortDescription":     object{"text": rule.Summary},
				"help":                 object{"text": rule.Doc, "markdown": rule.Doc},
				"defaultConfiguration": object{"level": sarifLevel(rule.Severity)},
			})
		}
	}
	return encode(object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "valuesls", "version": r.options.Version, "rules": descriptors}},
			"columnKind":  "unicodeCodePoints",
			"invocations": []object{r.sarifInvocation()},
			"results":     results,
		}},
	})
}

func (r *Report) sarifInvocation() object {
	notifications := []object{}
	for _, failure := range r.Failures {
		notifications = append(notifications, object{"level": "error", "message": sarifMessage(failure)})
	}
	for _, line := range r.Unchecked.lines("Not checked", "file") {
		notifications = append(notifications, object{"level": "warning", "message": sarifMessage(line)})
	}
	return object{"executionSuccessful": len(r.Failures) == 0, "toolExecutionNotifications": notifications}
}

func (r *Report) sarifResult(d diagnostic, fingerprint string) object {
	related, fixes := []object{}, []object{}
	for i, rel := range d.Related {
		location := r.sarifLocation(rel.span)
		location["id"], location["message"] = i+1, sarifMessage(rel.Message)
		related = append(related, location)
	}
	for _, f := range d.Fixes {
		if filepath.IsAbs(f.Edits[0].file) {
			fixes = append(fixes, r.sarifFix(f))
		}
	}
	return object{
		"ruleId":              d.Rule,
		"level":               sarifLevel(d.severity),
		"message":             sarifMessage(d.Message),
		"locations":           []object{r.sarifLocation(d.span)},
		"relatedLocations":    related,
		"fixes":               fixes,
		"partialFingerprints": object{fingerprintName: fingerprint},
	}
}

func (r *Report) sarifFix(f fix) object {
	byFile := map[string][]object{}
	for _, e := range f.Edits {
		byFile[e.file] = append(byFile[e.file], object{"deletedRegion": sarifRegion(e.span), "insertedContent": object{"text": e.Text}})
	}
	var changes []object
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		changes = append(changes, object{"artifactLocation": r.sarifArtifact(file), "replacements": byFile[file]})
	}
	return object{
		"description":     sarifMessage(f.Title),
		"artifactChanges": changes,
		"properties":      object{"safe": f.Safe, "preferred": f.Preferred},
	}
}

func (r *Report) sarifLocation(s span) object {
	if filepath.IsAbs(s.file) {
		return object{"physicalLocation": object{"artifactLocation": r.sarifArtifact(s.file), "region": sarifRegion(s)}}
	}
	// GitHub rejects a whole upload for one location without a file, so a flag borrows one.
	file := cmp.Or(r.flagFile, filepath.Join(r.options.Top, s.file))
	return object{
		"physicalLocation": object{"artifactLocation": r.sarifArtifact(file), "region": object{"startLine": 1}},
		"logicalLocations": []object{{"name": s.file, "kind": "parameter"}},
	}
}

// fileForFlags returns the file at which SARIF shows the findings about flags such as --set:
// the chart, or else a checked file. One in the repository is preferred.
func (r *Report) fileForFlags(files []File, l *Locator) string {
	var charts, checked []string
	for _, f := range files {
		if filepath.IsAbs(f.Path) {
			checked = append(checked, f.Path)
			continue
		}
		for _, rel := range f.Releases {
			if rel.Path != "" {
				charts = append(charts, l.chartFile(rel.Path))
			}
		}
	}
	candidates := slices.Concat(charts, checked)
	for _, file := range candidates {
		if _, ok := r.inRepository(file); ok {
			return file
		}
	}
	return cmp.Or(candidates...)
}

func (r *Report) sarifArtifact(file string) object {
	if path, ok := r.inRepository(file); ok {
		return object{"uri": (&url.URL{Path: path}).String(), "uriBaseId": "%SRCROOT%"}
	}
	path := "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")
	return object{"uri": (&url.URL{Scheme: "file", Path: path}).String()}
}

func sarifRegion(s span) object {
	return object{"startLine": s.Start.Line, "startColumn": s.Start.Column, "endLine": s.End.Line, "endColumn": s.End.Column}
}

// sarifText keeps users' text from being read as a placeholder, {0}, or a link, [text](target).
var sarifText = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

func sarifMessage(text string) object { return object{"text": sarifText.Replace(text)} }

var sarifLevels = map[analysis.Severity]string{analysis.Error: "error", analysis.Warning: "warning"}

func sarifLevel(s analysis.Severity) string { return cmp.Or(sarifLevels[s], "note") }
