package kubeversion

import (
	"embed"
	"fmt"
	"strings"
	"sync"
)

//go:embed tables
var tables embed.FS

// table returns a function that reads a table on first use. It gives parse the columns after the keys.
func table[V any](name string, keys int, parse func(columns []string) V) func() map[string]V {
	return sync.OnceValue(func() map[string]V {
		text, _ := tables.ReadFile("tables/" + name + ".tsv")
		rows := map[string]V{}
		for line := range strings.Lines(string(text)) {
			if columns := strings.Split(strings.TrimSpace(line), "\t"); line[0] != '#' {
				rows[strings.Join(columns[:keys], "/")] = parse(columns[keys:])
			}
		}
		return rows
	})
}

// parseSet reads ranges such as "15-21,24-24" from the first column.
func parseSet(columns []string) (s Set) {
	for part := range strings.SplitSeq(columns[0], ",") {
		var from, to Minor
		if _, err := fmt.Sscanf(part, "%d-%d", &from, &to); err == nil {
			s |= span(from, to)
		}
	}
	return s
}
