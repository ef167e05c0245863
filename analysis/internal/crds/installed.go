package crds

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
	"github.com/valuesls/valuesls/internal/panics"
)

// APIVersions returns what the repository's CRDs add to .Capabilities.APIVersions, for the groups that the chart asks about.
func (l *Lookup) APIVersions() []string { return l.apis() }

func (l *Lookup) findAPIVersions() (apis []string) {
	groups := askedGroups(l.release.Chart)
	if len(groups) == 0 {
		return nil
	}
	// The first render waits for both searches. A panic in this one comes again below.
	go panics.Catch(func() error { l.survey().installedIn(groups[0]); return nil }) //nolint:errcheck
	// Helm installs a chart's crds/ before it renders the templates, whose own CRDs come too late.
	given := slices.Clone(l.named())
	for _, part := range l.release.Chart.Parts {
		if crds := shipped(l.release.Chart, part.Bundle); len(crds) > 0 && l.release.Enabled()[part.Name] {
			given = append(given, crds...)
		}
	}
	for _, crd := range given {
		if slices.Contains(groups, crd.Group) {
			apis = append(apis, crd.APIVersions()...)
		}
	}
	for _, group := range groups {
		for _, i := range l.survey().installedIn(group) {
			if !l.isOwn(i.file) {
				apis = append(apis, i.apis...)
			}
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

var apiName = lazyregexp.New(`^([a-z0-9.-]+)/v\d\w*(?:/\w+)?$`)

// askedGroups returns the custom groups that a chart may ask about. The name often reaches Has through a helper.
func askedGroups(c *charts.Chart) []string {
	type key struct{}
	return charts.Derive(c, key{}, func() (groups []string) {
		asks := false
		c.Bundle.Walk(func(b *charts.Bundle) {
			for _, outline := range b.Outlines() {
				asks = asks || outline.UsesAPIVersions
				for _, text := range outline.Strings {
					if name := apiName.FindStringSubmatch(text); name != nil && kube.IsCustomGroup(name[1]) {
						groups = append(groups, name[1])
					}
				}
			}
		})
		if !asks {
			return nil
		}
		slices.Sort(groups)
		return slices.Compact(groups)
	})
}

// isOwn reports whether a file belongs to the release's chart, or is another version of it or of a subchart.
func (l *Lookup) isOwn(f *file) bool {
	return slices.ContainsFunc(l.release.Chart.Parts, func(p *charts.Part) bool {
		return f.chart == p.Helm.Name() || isPartOf(p.Bundle.Origin, f.path)
	})
}

// isPartOf leaves out the manifests that lie beside a chart, as they do where it is the top of its repository.
func isPartOf(chart, path string) bool {
	return slices.ContainsFunc([]string{"templates", "crds", "charts"}, func(folder string) bool {
		return source.Under(filepath.Join(chart, folder), path)
	})
}

// installed is the entries of .Capabilities.APIVersions that one file gives a group.
type installed struct {
	file *file
	apis []string
}

func (s *survey) installedIn(group string) []installed {
	once, _ := s.installed.LoadOrStore(group, sync.OnceValue(func() []installed { return s.findInstalled(group) }))
	return once.(func() []installed)()
}

func (s *survey) findInstalled(group string) (all []installed) {
	add := func(f *file) {
		i := installed{file: f}
		for _, e := range f.entries {
			if e.Group == group && !e.leftOut {
				i.apis = append(i.apis, e.APIVersions()...)
			}
		}
		all = append(all, i)
	}
	// The files of one folder share the charts around them, and most have no switches of their own.
	leftOut := map[string]bool{}
	isLeftOut := func(f *file) bool {
		key := fmt.Sprintln(filepath.Dir(f.path), f.chart, f.entries[0].switches)
		if _, known := leftOut[key]; !known {
			leftOut[key] = s.isLeftOut(f)
		}
		return leftOut[key]
	}
	for _, f := range s.inWorkspace(s.saved) {
		if f.hasGroup(group) && !s.isSample(f.path) && !isLeftOut(f) {
			add(f)
		}
	}
	for _, p := range s.pinsFor(group) {
		if !p.hasGroup(group) || isLeftOut(p.file) {
			continue
		}
		if isDisabledSubchart := p.dependent != "" && s.surveyChart(p.dependent).LeavesOut(p.chart); !isDisabledSubchart {
			add(p.file)
		}
	}
	return all
}

func (s *survey) isSample(path string) bool {
	for _, root := range s.workspace.Boundary(s.saved, path) {
		if name, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(name) {
			return isSample(filepath.ToSlash(name))
		}
	}
	return false
}

// isLeftOut reports whether the defaults of the chart folders around a file switch off its CRDs, or the subchart that has them.
func (s *survey) isLeftOut(f *file) bool {
	subchart, switches, boundary := f.chart, f.entries[0].switches, s.workspace.Boundary(s.saved, f.path)
	for folder := range scan.Upwards(filepath.Dir(f.path)) {
		if !release.IsChart(s.saved, folder) {
			continue
		}
		chart := charts.Survey(s.saved, folder, boundary)
		isSubchart := source.Under(filepath.Join(folder, "charts"), f.path)
		if chart.SwitchesOff(switches...) || (isSubchart && chart.LeavesOut(subchart)) {
			return true
		}
		subchart, switches = nameOf(chart), nil
	}
	return false
}
