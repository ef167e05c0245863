package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// cause is one reason that something went unchecked, with the number of files that it affects.
type cause struct {
	Cause     string   `json:"cause"`
	Cure      string   `json:"cure,omitempty"`
	Files     int      `json:"files"`
	Subjects  []string `json:"subjects,omitempty"`
	Encrypted bool     `json:"encrypted,omitempty"`
}

func causesOf(f File) []analysis.Unchecked {
	if f.Failed {
		return []analysis.Unchecked{{Cause: "file that cannot be read"}}
	}
	return f.Unchecked
}

func (r *Report) countCause(u analysis.Unchecked) {
	i := slices.IndexFunc(r.Unchecked, func(c *cause) bool { return c.Cause == u.Cause })
	if i < 0 {
		i = len(r.Unchecked)
		r.Unchecked = append(r.Unchecked, &cause{Cause: u.Cause, Cure: r.options.withArguments(u.Cure), Encrypted: u.Encrypted})
	}
	c := r.Unchecked[i]
	c.Files++
	c.Subjects = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Subjects, u.Subjects))))
}

func (r *Report) sortCauses() {
	slices.SortFunc(r.Unchecked, func(a, b *cause) int { return cmp.Or(cmp.Compare(b.Files, a.Files), cmp.Compare(a.Cause, b.Cause)) })
}

// causeLines gives each cause a line, the commonest first. What is encrypted is counted apart.
func (r *Report) causeLines() (lines []string) {
	var encrypted []string
	for _, c := range r.Unchecked {
		if c.Encrypted {
			encrypted = append(encrypted, fmt.Sprintf("Encrypted, and so not read, in %s: %s.", Count(c.Files, "file"), c.Cause))
		} else {
			lines = append(lines, terminal.Escape(c.line()))
		}
	}
	return append(lines, encrypted...)
}

func (c *cause) line() string {
	const named = 4
	line := fmt.Sprintf("Not checked in %s: %s", Count(c.Files, "file"), c.Cause)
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
