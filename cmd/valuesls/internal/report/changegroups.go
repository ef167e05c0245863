package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A group is the releases that change alike.
type group struct {
	releases []releaseChange
	rows     []row
	// general holds the rows of the first release without its name, its namespace and other details.
	general []string
}

func (c *Changes) groups() (groups []*group) {
	for _, r := range c.Releases {
		rows := r.rows()
		own := &group{[]releaseChange{r}, rows, r.generalised(rows)}
		if i := slices.IndexFunc(groups, own.isLike); i >= 0 {
			groups[i].add(own)
		} else {
			groups = append(groups, own)
		}
	}
	return groups
}

func (r releaseChange) generalised(rows []row) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = cmp.Or(row.gist, row.text)
	}
	for _, name := range [][2]string{{r.Name, "<release>"}, {r.Namespace, "<namespace>"}} {
		if name[0] == "" {
			continue
		}
		word := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(name[0], "")) + `\b`)
		for i, text := range texts {
			texts[i] = word.ReplaceAllLiteralString(text, name[1])
		}
	}
	return texts
}

// isLike allows the causes to differ, as each release may have the same edit in a file of its own.
func (g *group) isLike(other *group) bool {
	a, b := g.releases[0], other.releases[0]
	if a.Change != b.Change || a.chart() != b.chart() || len(g.rows) != len(other.rows) {
		return false
	}
	for i, own := range g.rows {
		isAlike := own.text == other.rows[i].text || g.general[i] == other.general[i]
		if !isAlike || own.kind != other.rows[i].kind {
			return false
		}
	}
	return true
}

func (g *group) add(other *group) {
	g.releases = append(g.releases, other.releases...)
	for i, row := range other.rows {
		own := &g.rows[i]
		if own.text != row.text {
			own.text = g.general[i]
		}
		for _, cause := range row.causes {
			if !slices.Contains(own.causes, cause) {
				own.causes = append(own.causes, cause)
			}
		}
	}
}

func (r releaseChange) chart() string {
	if r.ChartBefore == "" || r.ChartAfter == "" || r.ChartBefore == r.ChartAfter {
		return cmp.Or(r.ChartAfter, r.ChartBefore, "unknown chart")
	}
	name, _, _ := strings.Cut(r.ChartBefore, " ")
	return r.ChartBefore + " -> " + strings.TrimPrefix(r.ChartAfter, name+" ")
}

// shortName tells a release from the others of its group, as far as one word can.
func (r releaseChange) shortName() string {
	if r.Name != "" && r.Instance != "" {
		return r.Name + " (" + r.Instance + ")"
	}
	return cmp.Or(r.Name, r.Path)
}

func (r releaseChange) title() string {
	if r.Name == "" {
		return strings.TrimSpace(place(r.Path, r.Line) + " " + r.Instance)
	}
	title := r.shortName()
	if r.Namespace != "" {
		title += " in " + r.Namespace
	}
	return title + ", " + place(r.Path, r.Line)
}

// verbs has the singular and the plural for each kind of change.
var verbs = map[string][2]string{
	"added": {"is added", "are added"}, "removed": {"is removed", "are removed"},
	"changed": {"changes", "change"}, "unknown": {"may change", "may change"},
}

func releasesThat(n int, change string) string {
	return Count(n, "release") + " " + verbs[change][min(n-1, 1)]
}

// heading says what happens to the group: "2 releases change (web 1.0.0 -> 1.1.0)".
func (g *group) heading() string {
	first := g.releases[0]
	return fmt.Sprintf("%s (%s)", releasesThat(len(g.releases), first.Change), first.chart())
}

// summary is the sentence that sums up the report. revision is how to write that.
func (c *Changes) summary(revision string) string {
	var parts []string
	counts, partial := map[string]int{}, 0
	for _, r := range c.Releases {
		if counts[r.Change]++; len(r.NotCompared) > 0 {
			partial++
		}
	}
	for _, change := range []string{"changed", "added", "removed", "unknown"} {
		if counts[change] > 0 {
			parts = append(parts, releasesThat(counts[change], change))
		}
	}
	if len(parts) == 0 {
		return "No release changes since " + revision + "."
	}
	text := "Since " + revision + ", " + strings.Join(parts, ", ") + "."
	if partial > 0 {
		text += " " + Count(partial, "release") + " could not be compared in full."
	}
	return text
}
