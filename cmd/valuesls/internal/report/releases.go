package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// Releases is the output of the releases command. Its exported fields are the JSON format.
type Releases struct {
	Version  int        `json:"version"`
	Releases []deployed `json:"releases"`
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

	Values  map[string]any `json:"values,omitzero"`
	Unknown []string       `json:"unknown,omitzero"`
}

// NewReleases lists each release once, in the order of the declarations.
func NewReleases(all []analysis.Deployed, l *Locator, showValues bool) *Releases {
	r, seen := &Releases{Version: 1, Releases: []deployed{}}, map[string]bool{}
	for _, d := range all {
		if !seen[d.ID] {
			seen[d.ID] = true
			r.Releases = append(r.Releases, newDeployed(d, l, showValues))
		}
	}
	slices.SortStableFunc(r.Releases, func(a, b deployed) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Instance, b.Instance))
	})
	return r
}

func newDeployed(d analysis.Deployed, l *Locator, showValues bool) deployed {
	out := deployed{Name: d.Name, Namespace: d.Namespace, Instance: d.Instance, Chart: d.Chart, ChartVersion: d.ChartVersion, Status: checked, Reasons: []string{}}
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

// Text returns the list for people.
func (r *Releases) Text() string {
	var b strings.Builder
	counts := map[status]int{}
	for _, d := range r.Releases {
		counts[d.Status]++
		for _, line := range d.lines() {
			fmt.Fprintln(&b, terminal.Escape(line))
		}
	}
	fmt.Fprintf(&b, "%s: %d checked, %d partial, %d unchecked.\n", Count(len(r.Releases), "release"), counts[checked], counts[partial], counts[unchecked])
	return b.String()
}

func (d deployed) lines() []string {
	title := cmp.Or(d.Name, "(name not known)")
	if d.Namespace != "" {
		title = d.Namespace + "/" + title
	}
	if d.Instance != "" {
		title += " in " + d.Instance
	}
	if d.Path != "" {
		title = fmt.Sprintf("%s:%d: %s", d.Path, d.Line, title)
	}
	state := string(d.Status)
	if len(d.Reasons) > 0 {
		state += " (" + strings.Join(d.Reasons, "; ") + ")"
	}
	chart := strings.TrimSpace(cmp.Or(d.Chart, "(chart not known)") + " " + d.ChartVersion)
	lines := []string{fmt.Sprintf("%s, %s: %s", title, chart, state)}
	if len(d.Values) > 0 {
		text, _ := yaml.Marshal(d.Values) // values are JSON's types
		for line := range strings.SplitSeq(strings.TrimSuffix(string(text), "\n"), "\n") {
			lines = append(lines, "    "+line)
		}
	}
	if len(d.Unknown) > 0 {
		lines = append(lines, "    # left out as unknown or secret: "+strings.Join(d.Unknown, ", "))
	}
	return lines
}
