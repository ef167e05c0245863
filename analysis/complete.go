package analysis

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/completion"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Completion is a key or value that fits at the cursor.
type Completion struct {
	Label, Detail, Doc string
	Edit               Edit // plain text
	IsValue            bool
	Deprecated         bool
	// Provisional reports that the workspace's other files are still being read, so that a later list may be better.
	Provisional bool
}

// Complete returns the completions at at.Start, likeliest first. Kubernetes' own fields take a
// render the first time; if ctx ends before that, the others are returned without them.
// If ctx has a deadline, Complete does not wait for a large workspace to be read.
func (s *Snapshot) Complete(ctx context.Context, at Location) []Completion {
	if completions := s.completeInTemplate(at); len(completions) > 0 {
		return completions
	}
	links := s.links(at.Path)
	if s.mayFeedChildren(links) {
		links = innermostFirst(s.linksWithChildren(ctx, at.Path))
	}
	for _, r := range links.Releases {
		cursor, ok := cursorIn(r, at)
		if !ok {
			continue
		}
		in := s.checked.Load(links, r, instance.AllowStale)
		if in.Chart == nil {
			continue
		}
		request := completion.Request{Instance: in, Tracer: s.checked.Tracer(), File: at.Path, Cursor: cursor, Also: otherPlaces(links, r, at)}
		items, provisional := request.List(ctx)
		var completions []Completion
		for _, item := range items {
			completions = append(completions, Completion{
				Label: item.Label, Detail: completionDetail(in, item), Doc: item.Doc, Edit: Edit{locate(at.Path, cursor.Word), item.Text},
				IsValue: item.Path == nil, Deprecated: item.Deprecated, Provisional: provisional,
			})
		}
		return completions
	}
	return nil
}

// mayFeedChildren reports whether an app of apps may know a better chart for the file than its own links do.
// Finding out renders every app of apps in the workspace, which is too much for each keystroke.
func (s *Snapshot) mayFeedChildren(links *instance.Links) bool {
	return len(links.Releases) == 0 || slices.ContainsFunc(links.Releases, func(r *release.Release) bool {
		isLooseGuess := r.Guessed && !source.Under(r.Chart.Path, links.Path)
		return r.Chart.IsZero() || isLooseGuess || s.checked.IsParentChart(r.Chart.Path)
	})
}

func cursorIn(r *release.Release, at Location) (yamldoc.Cursor, bool) {
	for _, layer := range r.Layers {
		if layer.Cursor == nil {
			continue
		}
		if cursor, ok := layer.Cursor(at.Path, at.Start); ok {
			return cursor, true
		}
	}
	return yamldoc.Cursor{}, false
}

// otherPlaces returns the map at the cursor for each other chart that the file feeds. The outermost
// releases come first: a file of an app of apps has many children, and the cursor lies in only one.
func otherPlaces(links *instance.Links, own *release.Release, at Location) (places []completion.Place) {
	const mostCharts = 4
	tried := []release.ChartRef{own.Chart}
	for _, r := range slices.Backward(links.Releases) {
		if len(tried) > mostCharts || slices.Contains(tried, r.Chart) {
			continue
		}
		tried = append(tried, r.Chart)
		if cursor, ok := cursorIn(r, at); ok {
			places = append(places, completion.Place{Chart: r.Chart, Path: cursor.Parent})
		}
	}
	return places
}

func completionDetail(in *instance.Instance, item completion.Item) string {
	if item.Path == nil {
		return item.Note
	}
	detail := typeText(item.Types)
	if def, ok := in.Default(item.Path); ok && !values.TypeOf(def).Collection() && !item.Path.InList() {
		detail += " = " + brief(in, item.Path, def)
	}
	if item.Note != "" {
		detail += " (" + item.Note + ")"
	}
	return strings.TrimSpace(detail)
}
