package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// cause is one reason that something went unchecked, with the number of files or releases that it affects.
type cause struct {
	Cause     string   `json:"cause"`
	Cure      string   `json:"cure,omitempty"`
	Count     int      `json:"files"`
	Subjects  []string `json:"subjects,omitempty"`
	Encrypted bool     `json:"encrypted,omitempty"`
}

func causesOf(f File) []analysis.Unchecked {
	if f.Failed {
		return []analysis.Unchecked{{Cause: "file that cannot be read"}}
	}
	return f.Unchecked
}

// causes counts how often each cause occurs.
type causes []*cause

func (all *causes) count(u analysis.Unchecked) {
	i := slices.IndexFunc(*all, func(c *cause) bool { return c.Cause == u.Cause })
	if i < 0 {
		i, *all = len(*all), append(*all, &cause{Cause: u.Cause, Cure: u.Cure, Encrypted: u.Encrypted})
	}
	c := (*all)[i]
	c.Count++
	c.Subjects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Subjects, u.Subjects))))
}

func (all *causes) sort() {
	slices.SortFunc(*all, func(a, b *cause) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Cause, b.Cause)) })
}

func (r *Report) countCause(u analysis.Unchecked) {
	u.Cure = r.options.withArguments(u.Cure)
	r.Unchecked.count(u)
}

// lines gives each cause a line, such as "Not checked in 2 files: ...". What is encrypted is counted apart.
func (all *causes) lines(opening, unit string) (lines []string) {
	var encrypted []string
	for _, c := range *all {
		if c.Encrypted {
			encrypted = append(encrypted, fmt.Sprintf("Encrypted, and so not read, in %s: %s.", Count(c.Count, unit), c.Cause))
		} else {
			lines = append(lines, terminal.Escape(c.line(opening, unit)))
		}
	}
	return append(lines, encrypted...)
}

func (c *cause) line(opening, unit string) string {
	const named = 4
	line := fmt.Sprintf("%s in %s: %s", opening, Count(c.Count, unit), c.Cause)
	switch n := len(c.Subjects); {
	case n > named:
		line += fmt.Sprintf(" (%s and %d more)", strings.Join(c.Subjects[:named-1], ", "), n-named+1)
	case n > 0:
		line += " (" + strings.Join(c.Subjects, ", ") + ")"
	}
	if c.Cure != "" {
		line += "; " + c.Cure
	}
	return line
}
