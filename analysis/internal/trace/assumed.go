package trace

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/render"
)

// restsOnMadeUpName reports whether a problem depends on a release name or namespace that nobody has stated.
func (d *diagnoser) restsOnMadeUpName(ctx context.Context, p Problem) (bool, error) {
	r, index := d.instance.Release, d.instance.Index()
	job := d.job(filesFor(d.instance, nil, p.File))
	var madeUp []string
	if r.Name == "" && slices.Contains(index.FilesReadingRelease("Name"), p.File) {
		madeUp, job.Name = append(madeUp, job.Name), otherName
	}
	if r.Namespace == "" && slices.Contains(index.FilesReadingRelease("Namespace"), p.File) {
		madeUp, job.Namespace = append(madeUp, job.Namespace), otherName
	}
	showsIt := func(name string) bool { return p.Failure != nil || strings.Contains(fmt.Sprint(p.Violation.Got), name) }
	if !slices.ContainsFunc(madeUp, showsIt) || p.PassedLimit() {
		return false, nil
	}
	renamed, err := d.run(ctx, job, d.values())
	if err != nil {
		return false, err
	}
	return !slices.ContainsFunc(renamed.Problems, p.isAtSamePlace), nil
}

// otherName is as short as a name can be, so what is too long even with it is too long with any.
const otherName = "a"

func (p Problem) isAtSamePlace(other Problem) bool {
	if p.Failure != nil {
		// A refusal that repeats the name, as in "install it into kube-system, not default", is about the name.
		sameReason := other.Failure != nil && (p.Failure.Kind != render.Refused || p.Failure.Message == other.Failure.Message)
		return sameReason && slices.Equal(p.Failure.Trail, other.Failure.Trail)
	}
	return other.File == p.File && other.Violation.Kind == p.Violation.Kind && other.Violation.Path.Equal(p.Violation.Path)
}
