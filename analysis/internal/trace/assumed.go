package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// restsOnMadeUpName reports whether a problem depends on a release name or namespace that nobody has stated.
func (d *diagnoser) restsOnMadeUpName(ctx context.Context, p Problem) (bool, error) {
	r, index := d.instance.Release, d.instance.Index()
	job := d.job(filesFor(d.instance, nil, p.File))
	var madeUp []*string
	if r.Name == "" && slices.Contains(index.FilesReadingRelease("Name"), p.File) {
		madeUp = append(madeUp, &job.Name)
	}
	if r.Namespace == "" && slices.Contains(index.FilesReadingRelease("Namespace"), p.File) {
		madeUp = append(madeUp, &job.Namespace)
	}
	showsIt := func(name *string) bool {
		return p.Failure != nil || strings.Contains(fmt.Sprint(p.Violation.Got), *name)
	}
	if !slices.ContainsFunc(madeUp, showsIt) || p.PassedLimit() {
		return false, nil
	}
	for _, other := range d.otherNames(p) {
		for _, name := range madeUp {
			*name = other
		}
		renamed, err := d.run(ctx, job, d.values())
		if err != nil {
			return false, err
		}
		if !slices.ContainsFunc(renamed.Problems, p.isAtSamePlace) {
			return true, nil
		}
	}
	return false, nil
}

// shortestName is as short as a name can be, so what is too long even with it is too long with any.
const shortestName = "a"

const maxOtherNames = 4

var validName = lazyregexp.New(`^[a-z0-9][a-z0-9-]{0,52}$`)

// otherNames returns the names to try in the place of a made-up one. A chart that refuses may insist on one:
//
//	{{ if ne .Release.Namespace "kube-system" }}{{ fail "wrong namespace" }}{{ end }}
func (d *diagnoser) otherNames(p Problem) []string {
	names := []string{shortestName}
	if !p.FailsWith(render.Refused) || len(p.Failure.Trail) == 0 {
		return names
	}
	for _, text := range d.instance.Index().ComparedTexts(d.instance.FailSite(p.Failure)) {
		if len(names) < maxOtherNames && validName.MatchString(text) && !slices.Contains(names, text) {
			names = append(names, text)
		}
	}
	return names
}

func (p Problem) isAtSamePlace(other Problem) bool {
	if p.Failure != nil {
		// A refusal that repeats the name, as in "install it into kube-system, not default", is about the name.
		sameReason := other.Failure != nil && (p.Failure.Kind != render.Refused || p.Failure.Message == other.Failure.Message)
		return sameReason && slices.Equal(p.Failure.Trail, other.Failure.Trail)
	}
	return other.File == p.File && other.Violation.Kind == p.Violation.Kind && other.Violation.Path.Equal(p.Violation.Path)
}
