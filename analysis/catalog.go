package analysis

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/remote"
	"github.com/valuesls/valuesls/analysis/internal/trace"
)

// fetchKinds downloads the schemas of the custom resources that the releases of these files render.
func (w *Workspace) fetchKinds(ctx context.Context, paths []string, progress func(string)) (arrived int, err error) {
	wanted := w.Snapshot().lackingKinds(ctx, paths)
	for _, catalog := range slices.Sorted(maps.Keys(wanted)) {
		n, failure := w.fetchFromCatalog(ctx, slices.Sorted(maps.Keys(wanted[catalog])), progress)
		arrived += n
		switch {
		case failure == nil, ctx.Err() != nil:
		case catalog != "":
			err = errors.Join(err, failure)
		case w.warn != nil: // nobody has asked for the default one, so a network without it must not fail
			w.warn(failure.Error() + "; name another catalogue, or none, with crdCatalog in .valuesls.yaml")
		}
	}
	return arrived, err
}

// fetchFromCatalog stops at the first failure, as the other requests would meet the same.
func (w *Workspace) fetchFromCatalog(ctx context.Context, urls []string, progress func(string)) (arrived int, err error) {
	for _, url := range urls {
		progress(remote.DescribeURL(url))
		isNew, err := w.loader.Downloads.FetchFromCatalog(ctx, url)
		if err != nil {
			return arrived, err
		}
		if isNew {
			arrived++
		}
	}
	return arrived, nil
}

// lackingKinds returns the addresses of the schemas that would get more checked, by the setting that names their catalogue.
func (s *Snapshot) lackingKinds(ctx context.Context, paths []string) map[string]map[string]bool {
	wanted, seen := map[string]map[string]bool{}, map[instance.Key]bool{}
	for _, path := range paths {
		links := s.linksWithChildren(ctx, path)
		for in := range s.instances(links) {
			if key := links.KeyOf(in.Release); in.Chart != nil && !seen[key] {
				seen[key] = true
				for _, url := range lackingSchemas(in, s.objectsOf(ctx, in)) {
					if wanted[in.Config.CRDCatalog] == nil {
						wanted[in.Config.CRDCatalog] = map[string]bool{}
					}
					wanted[in.Config.CRDCatalog][url] = true
				}
			}
		}
	}
	return wanted
}

// objectsOf returns what a release renders once its mistakes are out of the way, as a check would see it.
func (s *Snapshot) objectsOf(ctx context.Context, in *instance.Instance) []manifest.Object {
	rendered, err := s.checked.Tracer().Render(ctx, in, trace.Workarounds{})
	if err == nil && !rendered.Rendered() {
		var diagnosis trace.Diagnosis
		diagnosis, err = s.checked.Tracer().Diagnose(ctx, in, nil, nil)
		rendered = diagnosis.Baseline
	}
	if err != nil {
		return nil // a check reports it
	}
	return rendered.Objects
}

func lackingSchemas(in *instance.Instance, objects []manifest.Object) (urls []string) {
	for _, object := range objects {
		for _, unjudged := range object.Verdict().NotJudged {
			kind := unjudged.ParseKind()
			mayBeOutdated := unjudged.Cause == kube.BeyondSchema && kube.LinkedCRD(kind) == nil
			if url := in.CRDs().CatalogURL(kind); url != "" && (unjudged.Cause == kube.NoCRD || mayBeOutdated) {
				urls = append(urls, url)
			}
		}
	}
	return urls
}
