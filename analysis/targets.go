package analysis

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// Targets lists the files at or below paths that are worth checking, honouring
// .gitignore, and the layers that the options name. A file such as a Chart.yaml or a template
// brings along the files of the releases that depend on it. Files of one chart come
// together, as checking them in that order loads each chart once.
func (s *Snapshot) Targets(paths []string) ([]string, error) {
	return s.targetsAmong(paths, func(string) bool { return true })
}

// targetsAmong is like Targets, and may leave out the files that are not selected.
func (s *Snapshot) targetsAmong(paths []string, selected func(path string) bool) ([]string, error) {
	s.checked.Tracer().Warm() // A check follows, and the worker starts while the workspace is scanned.
	s.workspace.scan()
	files := s.checked.Files
	targets, err := s.workspace.loader.Finder.TargetsAmong(files, paths, selected)
	if err != nil {
		return nil, err
	}
	targets = append(targets, s.workspace.loader.Finder.Dependents(files, paths)...)
	ofChildren, err := s.filesOfChildren(paths, selected)
	if err != nil {
		return nil, err
	}
	targets = append(targets, ofChildren...)
	for _, target := range targets {
		folder := filepath.Dir(target)
		isWithinPaths := slices.ContainsFunc(paths, func(p string) bool { return source.Under(p, folder) })
		if isWithinPaths && filepath.Base(target) == "values.yaml" && release.IsChart(files, folder) {
			targets = append(targets, templatesToCheck(files, folder)...)
		}
	}
	chartOf := make(map[string]string, len(targets))
	for _, target := range targets {
		chartOf[target] = s.chartKey(target)
	}
	slices.SortFunc(targets, func(a, b string) int { return cmp.Or(cmp.Compare(chartOf[a], chartOf[b]), cmp.Compare(a, b)) })
	return slices.Compact(targets), nil
}

// filesOfChildren lists the files in which the releases of an app of apps are written: those at or
// below paths, and those of the releases whose chart holds a file that paths name.
func (s *Snapshot) filesOfChildren(paths []string, selected func(string) bool) ([]string, error) {
	if !slices.ContainsFunc(paths, func(path string) bool { return !s.IsUnrelated(path) }) {
		return nil, nil // This saves rendering every parent.
	}
	ctx, files := context.Background(), s.checked.Files // The workers' limits bound the renders.
	all, err := s.checked.Nested.Files(ctx, nil)
	if err != nil {
		return nil, err
	}
	all = slices.DeleteFunc(all, func(file string) bool {
		return !slices.ContainsFunc(paths, func(p string) bool { return source.Under(p, file) })
	})
	dependents, err := s.checked.Nested.Files(ctx, func(chart string) bool {
		return slices.ContainsFunc(paths, func(p string) bool { return s.workspace.loader.Finder.IsPartOf(files, chart, p) })
	})
	return slices.DeleteFunc(append(all, dependents...), func(file string) bool {
		return !selected(file) || !files.Exists(file) || s.links(file).Config.Excludes(file)
	}), err
}

// templatesToCheck lists those of a chart's templates in which a rule might find something.
func templatesToCheck(files source.Files, chart string) (templates []string) {
	text, _ := files.Read(filepath.Join(chart, "values.yaml")) // Checking that file says what is wrong with it.
	defaults, _ := charts.ReadDefaults(text, release.Helm3)
	mayMisspell := rules.MayMisspell(defaults)
	for path := range files.Walk(filepath.Join(chart, "templates")) {
		if text, err := files.Read(path); err == nil && (tmplindex.MayHaveNumberUses(text) || mayMisspell(text)) {
			templates = append(templates, path)
		}
	}
	return templates
}

func (s *Snapshot) chartKey(path string) string {
	if folder := s.checked.ChartOfTemplate(path); folder != "" {
		return folder
	}
	if releases := s.links(path).Releases; len(releases) > 0 {
		return check.ChartKey(releases[0])
	}
	return ""
}
