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
	scope, err := s.scopeAmong(paths, selected)
	if err != nil {
		return nil, err
	}
	return scope.Targets, nil
}

func (s *Snapshot) scopeAmong(paths []string, selected func(path string) bool) (*Scope, error) {
	s.checked.Tracer().Warm() // A check follows, and the worker starts while the workspace is scanned.
	s.workspace.scan()
	files, finder := s.checked.Files, s.workspace.loader.Finder
	declared, err := finder.TargetsAmong(files, paths, selected)
	if err != nil {
		return nil, err
	}
	ofChildren, ofDependentChildren, err := s.filesOfChildren(paths, selected)
	if err != nil {
		return nil, err
	}
	whole := slices.Concat(declared, finder.Dependents(files, paths), ofChildren)
	for _, target := range whole {
		folder := filepath.Dir(target)
		isChartDefaults := filepath.Base(target) == "values.yaml" && release.IsChart(files, folder)
		if isChartDefaults && source.UnderAny(paths, folder) {
			whole = append(whole, templatesToCheck(files, folder)...)
		}
	}
	scope := &Scope{Targets: s.inChartOrder(slices.Concat(whole, ofDependentChildren)), paths: paths, whole: map[string]bool{}}
	for _, target := range whole {
		scope.whole[target] = true
	}
	return scope, nil
}

// inChartOrder sorts files by their chart, and lists each once.
func (s *Snapshot) inChartOrder(targets []string) []string {
	chartOf := make(map[string]string, len(targets))
	for _, target := range targets {
		chartOf[target] = s.chartKey(target)
	}
	slices.SortFunc(targets, func(a, b string) int { return cmp.Or(cmp.Compare(chartOf[a], chartOf[b]), cmp.Compare(a, b)) })
	return slices.Compact(targets)
}

// filesOfChildren lists the files in which the releases of an app of apps are written: those at or
// below paths, and those of the releases whose chart holds a file that paths name.
func (s *Snapshot) filesOfChildren(paths []string, selected func(string) bool) (within, ofDependents []string, err error) {
	if !slices.ContainsFunc(paths, func(path string) bool { return !s.IsUnrelated(path) }) {
		return nil, nil, nil // This saves rendering every parent.
	}
	ctx := context.Background() // The workers' limits bound the renders.
	if within, err = s.checked.Nested.Files(ctx, nil); err != nil {
		return nil, nil, err
	}
	within = slices.DeleteFunc(within, func(file string) bool { return !source.UnderAny(paths, file) })
	ofDependents, err = s.checked.Nested.Files(ctx, func(chart string) bool { return s.holdsAny(chart, paths) })
	isUnwanted := func(file string) bool {
		return !selected(file) || !s.checked.Files.Exists(file) || s.links(file).Config.Excludes(file)
	}
	return slices.DeleteFunc(within, isUnwanted), slices.DeleteFunc(ofDependents, isUnwanted), err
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
