package main

import (
	"maps"
	"slices"
)

// presence says which fields a release has, and which it lacks, under the newest release's names for their types.
// It says nothing of a field whose parent is lacking too.
func presence(newest, old *openAPI) map[string]bool {
	has := map[string]bool{}
	roots, stable := newest.stableDefinitions()
	seen := map[[2]string]bool{}
	// A type may have been renamed, so the two are followed side by side.
	var compare func(name, oldName string)
	compare = func(name, oldName string) {
		before := old.Definitions[oldName]
		if before == nil || seen[[2]string{name, oldName}] || !slices.Contains(stable, name) {
			return
		}
		seen[[2]string{name, oldName}] = true
		for field := range before.Properties {
			has[fieldName(name, field)] = true
		}
		for field, property := range newest.Definitions[name].Properties {
			if oldProperty := before.Properties[field]; oldProperty != nil {
				compare(property.named(), oldProperty.named())
			} else if !has[fieldName(name, field)] {
				has[fieldName(name, field)] = false
			}
		}
	}
	for _, name := range roots {
		compare(name, name)
	}
	return has
}

// fieldRows lists the fields that some release lacks or drops.
func fieldRows(releases []*release, gates gateHistory) (rows [][]string) {
	newest := releases[len(releases)-1]
	has, fields := map[int]map[string]bool{}, map[string]bool{}
	for _, r := range releases {
		has[r.minor] = presence(newest.api, r.api)
		maps.Copy(fields, has[r.minor])
	}
	for field := range fields {
		var present, dropped []int
		gate := "-"
		for _, r := range releases {
			isPresent, hasParent := has[r.minor][field]
			if !isPresent && (hasParent || !has[newest.minor][field]) {
				continue
			}
			present = append(present, r.minor)
			if closed := closedGate(field, r, releases, gates); closed != "" && isPresent {
				dropped, gate = append(dropped, r.minor), closed
			}
		}
		if len(present) < len(releases) || dropped != nil {
			rows = append(rows, []string{field, ranges(present), ranges(dropped), gate})
		}
	}
	return rows
}

// closedGate returns the feature gate that keeps a field off in a release, or "". Some
// fields name their gate only in later releases. One open gate may be enough for a field.
func closedGate(field string, in *release, releases []*release, gates gateHistory) (closed string) {
	for _, r := range releases {
		for _, gate := range r.fieldGates[field] {
			if _, exists := in.gates[gate]; !exists {
				continue
			}
			if gates[gate][in.minor] {
				return ""
			}
			closed = gate
		}
	}
	return closed
}
