package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	model "github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Report is the outcome of checking one file.
type Report struct {
	Diagnostics []Diagnostic // all in that file, in the order of its text
	Releases    []Release    // that it declares or feeds; none if it is no concern of Helm's
	Partial     bool         // something could not be checked
	Fetchable   bool         // [Workspace.Fetch] could get something that is missing
}

// Release is a chart with its layers of values.
type Release struct {
	Name    string // empty if it has none
	Chart   string // name and version, or what was asked for if it is not at hand
	Path    string // of the chart's folder or archive, if it is at hand
	Checked bool   // the values were held against the chart
}

// Quick returns what can be found without a render: syntax, structure and schemas.
func (s *Snapshot) Quick(path string) []Diagnostic {
	survey, err := s.survey(context.Background(), path, true)
	if err != nil {
		return nil
	}
	return survey.report().Diagnostics
}

// Check returns all that is wrong with a file. An error means that it cannot be
// read, that no worker could be started, or that ctx ended.
func (s *Snapshot) Check(ctx context.Context, path string) (*Report, error) {
	survey, err := s.survey(ctx, path, false)
	if err != nil {
		return nil, err
	}
	return survey.report(), nil
}

// survey is all findings that concern a file, before settings and comments have their say.
type survey struct {
	path  string
	text  []byte
	found deploy.Result
	own   []rules.Finding // about the file rather than one of its releases
	// exams follow found.Releases. Their findings may lie in the other layers too.
	exams []*examination
}

type examination struct {
	Release
	findings []rules.Finding
}

func (s *Snapshot) survey(ctx context.Context, path string, quick bool) (*survey, error) {
	v := &survey{path: path, found: s.find(path)}
	var (
		err      error
		tooLarge *source.TooLargeError
	)
	if v.text, err = s.Text(path); errors.As(err, &tooLarge) {
		if v.found.Releases = nil; deploy.IsValuesName(path) {
			v.own = []rules.Finding{{Rule: rules.LimitReached, Severity: rules.Warning, Message: err.Error() + ", so it is not checked", Partial: true}}
		}
		return v, nil
	} else if err != nil {
		return nil, err
	}
	v.own = slices.Concat(rules.Notes(v.found.Findings), rules.Settings(path, v.found.Config))
	if chart := chartOfTemplate(path); chart != "" && len(v.found.Releases) == 0 && !quick {
		if sub := s.load(path, v.found, &model.Release{Chart: model.ChartRef{Path: chart}, Layers: []*model.Layer{{Root: &values.Node{}, Defaults: true}}}); sub.Chart != nil {
			v.own = append(v.own, rules.Template(sub, path)...)
		}
	}
	v.exams = make([]*examination, len(v.found.Releases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.workspace.workers)
	order := make([]int, len(v.exams))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(chartKey(v.found.Releases[a]), chartKey(v.found.Releases[b])) })
	for _, i := range order {
		group.Go(func() (err error) {
			v.exams[i], err = s.examine(ctx, path, v.found, v.found.Releases[i], quick)
			return err
		})
	}
	return v, group.Wait()
}

// examine checks a release once for all the files that declare and feed it.
func (s *Snapshot) examine(ctx context.Context, path string, found deploy.Result, release *model.Release, quick bool) (e *examination, err error) {
	key := identity(release, found)
	if known, ok := s.examined.Load(key); ok {
		return known.(*examination), nil
	}
	e = &examination{Release: Release{Name: release.Name, Chart: cmp.Or(release.Chart.Name, release.Chart.Path, release.Chart.Repo)}}
	defer func() {
		// One release must not take the others, or an editor's session, with it.
		if r := recover(); r != nil {
			e.findings, err = []rules.Finding{{Rule: rules.ChartError, Severity: rules.Warning, Partial: true,
				Message: fmt.Sprintf("valuesls failed on this release, which is a bug in valuesls: %v", r)}}, nil
		}
	}()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var early func(*probe.Lab)
	if !quick && release.Chart != (model.ChartRef{}) {
		s.workspace.pool.Warm()
		early = func(lab *probe.Lab) { lab.Prefetch(ctx) }
	}
	sub := s.workspace.loader.Load(subject.Request{Files: s.files, Path: path, Release: release, Settings: found.Config, Prefetch: early})
	if sub.Chart != nil {
		e.Chart, e.Path, e.Checked = sub.Chart.Title(), sub.Chart.Path, true
	}
	if quick {
		e.findings = rules.Quick(sub)
		return e, nil
	}
	if e.findings, err = rules.Full(ctx, sub); err == nil {
		s.examined.Store(key, e)
	}
	return e, err
}

func identity(r *model.Release, found deploy.Result) string {
	return fmt.Sprint(r.ID, found.Config.Path)
}

// manifests renders a release as it is, mistakes and all.
func manifests(ctx context.Context, sub *subject.Subject) (*probe.Outcome, error) {
	if sub.Chart == nil {
		return nil, cmp.Or(sub.Trouble, errNoChart)
	}
	return sub.Lab.Baseline(ctx)
}

var errNoChart = errors.New("no chart is known for this file")
