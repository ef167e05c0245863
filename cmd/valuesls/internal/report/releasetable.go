package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// Text returns the list for people: a table, and what would get more of it checked.
func (r *Releases) Text() string {
	lines := []string{"No releases found. If a script of your own deploys them, describe them under releases or fleets in .valuesls.yaml."}
	if len(r.Releases) > 0 {
		rows := r.table()
		lines = []string{rows[0]}
		for i, d := range r.Releases {
			lines = append(append(lines, rows[i+1]), d.valueLines()...)
		}
		lines = slices.Concat(lines, []string{""}, targetLines(r.Releases), []string{"", r.totals()})
	}
	lines = slices.Concat(lines, r.unchecked.lines("Not checked", "release"), r.notFollowed.lines("Not followed", "file"))
	return strings.Join(lines, "\n") + "\n"
}

// table returns the heading, and then one line for each release.
func (r *Releases) table() []string {
	rows := [][]string{{"NAME", "NAMESPACE", "INSTANCE", "CHART", "DECLARED", "HELM", "KUBERNETES", "STATUS"}}
	for _, d := range r.Releases {
		rows = append(rows, d.cells())
	}
	const instanceColumn = 2
	hasInstances := slices.ContainsFunc(r.Releases, func(d deployed) bool { return d.Instance != "" })
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, cells := range rows {
		if !hasInstances {
			cells = slices.Delete(cells, instanceColumn, instanceColumn+1)
		}
		for i, cell := range cells {
			cells[i] = terminal.Escape(strings.Join(strings.Fields(cell), " "))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // A builder takes everything.
	return strings.Split(b.String(), "\n")
}

func (d deployed) cells() []string {
	declared, state := "-", string(d.Status)
	if d.Path != "" {
		declared = fmt.Sprintf("%s:%d", d.Path, d.Line)
	}
	if d.Status != checked && len(d.Reasons) > 0 {
		state += ": " + strings.Join(d.Reasons, "; ")
	}
	return []string{
		cmp.Or(d.Name, "?"), cmp.Or(d.Namespace, "?"), cmp.Or(d.Instance, "-"), cmp.Or(d.Chart, "?") + " " + d.ChartVersion,
		declared, d.HelmVersion, cmp.Or(d.KubeVersion, "any"), state,
	}
}

func (d deployed) valueLines() (lines []string) {
	if len(d.Values) > 0 {
		text, _ := yaml.Marshal(d.Values) // values are JSON's types
		lines = strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	}
	if len(d.Unknown) > 0 {
		lines = append(lines, "# left out as unknown or secret: "+strings.Join(d.Unknown, ", "))
	}
	for i, line := range lines {
		lines[i] = "    " + terminal.Escape(line)
	}
	return lines
}

func (r *Releases) totals() string {
	counts := map[status]int{}
	for _, d := range r.Releases {
		counts[d.Status]++
	}
	var parts []string
	for _, s := range []status{checked, partial, unchecked} {
		if counts[s] > 0 {
			parts = append(parts, fmt.Sprint(counts[s], " ", s))
		}
	}
	return Count(len(r.Releases), "release") + ": " + strings.Join(parts, ", ") + "."
}
