package analysis

import (
	"cmp"
	"context"
	"errors"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/schema"
)

// download is a chart, a revision of a Git repository or a schema.
type download struct {
	chart  remote.Ref
	git    release.GitRef
	schema string
}

// maxFetchRounds bounds downloads that call for more downloads.
const maxFetchRounds = 10

// Fetch downloads, into the cache, the charts, dependencies and schemas that the
// releases of these files lack, and updates the Git branches that they name. It then
// asks a catalogue for the schemas of the custom resources that still have no CRD.
// It is the only call that opens a connection.
// progress, if not nil, is told of each download before it starts.
// Fetch returns how many arrived, and the errors of the others.
func (w *Workspace) Fetch(ctx context.Context, paths []string, progress func(what string)) (arrived int, err error) {
	if progress == nil {
		progress = func(string) {}
	}
	if len(paths) == 0 {
		paths, _ = w.Snapshot().Targets(nil)
	}
	tried := map[download]bool{}
	for range maxFetchRounds {
		before := arrived
		w.loader.Charts.Changed(w.saved)
		for _, d := range w.Snapshot().lacking(ctx, paths) {
			if tried[d] || ctx.Err() != nil {
				continue
			}
			tried[d] = true
			if isNew, failure := w.fetch(ctx, d, progress); failure != nil {
				err = errors.Join(err, failure)
			} else if isNew {
				arrived++
			}
		}
		if arrived == before {
			break
		}
	}
	w.loader.CRDs.NoteDownloads()
	kinds, failure := w.fetchKinds(ctx, paths, progress)
	return arrived + kinds, cmp.Or(errors.Join(err, failure), ctx.Err())
}

func (w *Workspace) fetch(ctx context.Context, d download, progress func(string)) (isNew bool, err error) {
	switch {
	case d.schema != "":
		progress(d.schema)
		err = w.loader.Downloads.FetchSchema(ctx, d.schema)
	case !d.git.IsZero():
		progress(remote.DescribeGit(d.git))
		return w.loader.Downloads.FetchGit(ctx, d.git)
	default:
		progress(d.chart.String())
		_, err = w.loader.Downloads.FetchChart(ctx, d.chart)
	}
	return err == nil, err
}

func (s *Snapshot) lacking(ctx context.Context, paths []string) (wanted []download) {
	for _, path := range paths {
		for in := range s.instances(s.linksWithChildren(ctx, path)) {
			for ref, checkout := range in.GitRefs() {
				if !checkout.Fixed {
					wanted = append(wanted, download{git: ref})
				}
			}
			if ref, ok := in.NotDownloaded(); ok && in.Release.Chart.Git.IsZero() {
				wanted = append(wanted, download{chart: ref})
			}
			if in.Chart != nil {
				wanted = append(wanted, lackingInChart(in)...)
			}
		}
	}
	return wanted
}

func lackingInChart(in *instance.Instance) (wanted []download) {
	for _, missing := range in.Chart.Missing {
		if missing.Fetchable() {
			wanted = append(wanted, download{chart: instance.RefOf(missing.Dependency)})
		}
	}
	for _, s := range in.Schemas() {
		if s.Schema == nil || s.DocsOnly {
			continue
		}
		for _, address := range s.Unresolved {
			if schema.Remote(address) {
				wanted = append(wanted, download{schema: address})
			}
		}
	}
	return wanted
}
