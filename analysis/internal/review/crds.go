package review

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// changedCRDs describes the CRDs that the changed files hold on either side.
type changedCRDs struct {
	// names holds their groups and kinds. A release must spell one of those to have such an object, or to ask for its API.
	names [][]byte
	// hasUnknownGroup reports one whose group could not be read, as where a template prints it.
	hasUnknownGroup bool
}

func (c changedCRDs) isEmpty() bool { return len(c.names) == 0 && !c.hasUnknownGroup }

// The patterns leave out the deeply indented lines, which belong to a schema.
var (
	crdGroup = lazyregexp.New(`(?m)^ {0,8}group: *["']?([\w-]+\.[\w.-]+)["']?\s*$`)
	crdKind  = lazyregexp.New(`(?m)^ {0,8}(?:names: *\{.*)?kind: *["']?(\w+)`)
)

const kindOfCRD = "CustomResourceDefinition"

func (r *Review) findChangedCRDs() (found changedCRDs) {
	for _, path := range r.changed {
		if extension := filepath.Ext(path); extension != ".yaml" && extension != ".yml" {
			continue
		}
		for _, side := range []*Side{r.Before, r.After} {
			if text, _ := side.Files.Read(path); bytes.Contains(text, []byte("openAPIV3Schema")) { // A side may lack the file.
				found.add(text)
			}
		}
	}
	slices.SortFunc(found.names, bytes.Compare)
	found.names = slices.CompactFunc(found.names, bytes.Equal)
	return found
}

func (c *changedCRDs) add(text []byte) {
	groups, definitions := crdGroup.FindAllSubmatch(text, -1), 0
	for _, match := range slices.Concat(groups, crdKind.FindAllSubmatch(text, -1)) {
		if string(match[1]) == kindOfCRD {
			definitions++
		} else {
			c.names = append(c.names, match[1])
		}
	}
	c.hasUnknownGroup = c.hasUnknownGroup || len(groups) < max(definitions, 1)
}

func (c changedCRDs) areNamedIn(text []byte) bool {
	return slices.ContainsFunc(c.names, func(name []byte) bool { return bytes.Contains(text, name) })
}

// mayUseChangedCRD reports whether a changed CRD may judge an object of a release, or decide what it renders.
func (r *Review) mayUseChangedCRD(one Release) bool {
	crds := r.changedCRDs()
	if crds.isEmpty() || crds.hasUnknownGroup {
		return crds.hasUnknownGroup
	}
	in := one.Load()
	if in.Chart == nil || len(in.Chart.Missing) > 0 {
		return true // The check says what it cannot see.
	}
	isNamedByChart, _ := r.namesCRDs.get(in.Chart.ID, func() (bool, error) { return slices.ContainsFunc(in.Chart.Parts, crds.areNamedBy), nil })
	return isNamedByChart || crds.areNamedIn(fmt.Append(nil, in.Values, in.Defaults.All))
}

func (c changedCRDs) areNamedBy(part *charts.Part) bool {
	for _, file := range slices.Concat(part.Helm.Templates, part.Helm.Files) {
		if c.areNamedIn(file.Data) {
			return true
		}
	}
	return false
}
