package report

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis"
)

// Releases is the output of the releases command. Its exported fields are the JSON format.
type Releases struct {
	Version  int        `json:"version"`
	Releases []deployed `json:"releases"`

	// unchecked counts releases, and notFollowed files that may declare more.
	unchecked, notFollowed causes
}

type deployed struct {
	Name         string   `json:"name"`
	Namespace    string   `json:"namespace"`
	Instance     string   `json:"instance"`
	Path         string   `json:"path"`
	Line         int      `json:"line"`
	Chart        string   `json:"chart"`
	ChartVersion string   `json:"chartVersion"`
	Status       status   `json:"status"`
	Reasons      []string `json:"reasons"`
	target

	Values  map[string]any `json:"values,omitzero"`
	Unknown []string       `json:"unknown,omitzero"`
}

// NewReleases lists each release once, in the order of the declarations. notFollowed has each cause once for each file.
func NewReleases(all []analysis.Deployed, notFollowed []analysis.Unchecked, l *Locator, showValues bool) *Releases {
	r, seen := &Releases{Version: 1, Releases: []deployed{}}, map[string]bool{}
	for _, d := range all {
		if !seen[d.ID] {
			seen[d.ID] = true
			r.Releases = append(r.Releases, newDeployed(d, l, showValues))
			for _, u := range d.Unchecked {
				r.unchecked.count(u)
			}
		}
	}
	for _, u := range notFollowed {
		r.notFollowed.count(u)
	}
	r.unchecked.sort()
	r.notFollowed.sort()
	slices.SortStableFunc(r.Releases, func(a, b deployed) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Instance, b.Instance))
	})
	return r
}

func newDeployed(d analysis.Deployed, l *Locator, showValues bool) deployed {
	out := deployed{Name: d.Name, Namespace: d.Namespace, Instance: d.Instance, Chart: d.Chart, ChartVersion: d.ChartVersion, Status: checked, Reasons: []string{}}
	out.target = newTarget(d.Target)
	if d.Declared.Path != "" {
		at := l.span(d.Declared)
		out.Path, out.Line = at.Path, at.Start.Line
	}
	if filepath.IsAbs(d.Chart) {
		out.Chart = l.name(d.Chart)
	}
	for _, u := range d.Unchecked {
		if out.Reasons = append(out.Reasons, u.Cause); !u.Encrypted {
			out.Status = partial
		}
	}
	if !d.Checked {
		out.Status = unchecked
	}
	if showValues {
		out.Values, out.Unknown = d.Values, append([]string{}, d.Omitted...)
	}
	return out
}

// JSON returns the list for scripts.
func (r *Releases) JSON() string { return encode(r) }
