package render

import (
	"bytes"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// references maps the name of each definition that can be pruned to the strings in it.
// Pruning spares Helm parsing definitions, and copying them for each tpl.
type references map[string][]string

// reachable returns the definitions that the given names lead to. It is a guess,
// as names can be computed: [Renderer.Render] corrects it when one is missed.
func (r references) reachable(names []string) map[string]bool {
	reached := map[string]bool{}
	var visit func(names []string)
	visit = func(names []string) {
		for _, name := range names {
			if next, defined := r[name]; defined && !reached[name] {
				reached[name] = true
				visit(next)
			}
		}
	}
	visit(names)
	return reached
}

// prune returns a partial with only the needed definitions, or nil if there are none.
// Each stays on its lines, so that Helm's errors name the right ones.
func prune(text []byte, definitions []tmplindex.Definition, needed map[string]bool) (pruned []byte) {
	done := 0
	for i, d := range definitions {
		if !needed[d.Name] {
			continue
		}
		end := len(text)
		if i+1 < len(definitions) {
			end = definitions[i+1].Start
		}
		skippedLines := bytes.Count(text[done:d.Start], []byte{'\n'})
		pruned = append(pruned, bytes.Repeat([]byte{'\n'}, skippedLines)...)
		pruned = append(pruned, text[d.Start:end]...)
		done = end
	}
	return pruned
}

// helmHas reports whether all the functions exist. Helm refuses a chart that calls another, even in a definition that nothing uses.
func helmHas(h helm, functions []string) bool {
	calls := &chart.File{Name: "templates/_calls.tpl", Data: []byte("{{ list " + strings.Join(functions, " ") + " }}")}
	_, err := h.render(&chart.Chart{Metadata: &chart.Metadata{}, Templates: []*chart.File{calls}}, nil, Target{}, nil)
	return err == nil
}
