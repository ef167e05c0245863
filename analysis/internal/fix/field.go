package fix

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// forUnknownField suggests another name or place for a key that a schema or Kubernetes does not have.
func forUnknownField(p trace.Problem, v instance.Value) (suggestions []finding.Suggestion) {
	if v.Path.Key() != p.Violation.Path.Key() {
		return nil
	}
	add := func(paths []values.Path) {
		for _, to := range paths {
			isNew := !slices.ContainsFunc(suggestions, func(s finding.Suggestion) bool { return s.Changes[0].To.Equal(to) })
			if isNew && !isTaken(v, to) {
				suggestions = append(suggestions, Move(v, to))
			}
		}
	}
	if add(renamedToField(p, v, Misspelt)); len(suggestions) > 0 {
		return suggestions
	}
	if p.InObject() {
		add(oneLevelAway(p, v))
	}
	add(Paths(v, Misspelt))
	add(renamedToField(p, v, SameStem))
	if len(suggestions) == 0 && p.InObject() {
		add(inSimilarBlocks(v))
	}
	return suggestions
}

func renamedToField(p trace.Problem, v instance.Value, worst Likeness) (paths []values.Path) {
	for _, near := range Resembling(v.Path.Key(), p.Violation.Fields, worst) {
		paths = append(paths, v.Path.Parent().Child(near))
	}
	return paths
}

// oneLevelAway returns the user's paths for the same field one level down or up in the object.
func oneLevelAway(p trace.Problem, v instance.Value) (paths []values.Path) {
	key, parent, block := v.Path.Key(), v.Path.Parent(), p.Field().Parent()
	takesKey := func(f manifest.Field) bool {
		about, _ := f.Describe()
		return slices.Contains(about.Fields, key)
	}
	for _, name := range p.Violation.Fields {
		if _, present := block.Child(name).Get(); present && takesKey(block.Child(name)) {
			paths = append(paths, parent.Child(name, key))
		}
	}
	if parent.Key() == block.Path.Key() && len(parent) > 1 && takesKey(block.Parent()) {
		paths = append(paths, parent.Parent().Child(key))
	}
	return paths
}

// inSimilarBlocks moves the key to the maps nearby that are passed whole and share a
// word with the name of its own, as podSecurityContext does with securityContext.
func inSimilarBlocks(v instance.Value) (paths []values.Path) {
	in, block := v.Instance, v.Path.Parent()
	words := camelWords(block.Key())
	for up := 1; up <= min(2, len(block)); up++ {
		around := block[:len(block)-up]
		for _, key := range in.Keys(around) {
			other := around.Child(key)
			sharesWord := slices.ContainsFunc(camelWords(key), func(w string) bool { return slices.Contains(words, w) })
			if sharesWord && !other.Equal(block) && in.Uses(other)&tmplindex.Encoded != 0 {
				paths = append(paths, other.Child(v.Path.Key()))
			}
		}
	}
	return paths[:min(len(paths), maxNearMisses)]
}

var camelWord = lazyregexp.New(`[A-Za-z][a-z]{3,}`)

func camelWords(key string) []string {
	words := camelWord.FindAllString(key, -1)
	for i, w := range words {
		words[i] = strings.ToLower(w)
	}
	return words
}

// unquoteKey suggests a key without the quotes that only a shell would have removed.
func unquoteKey(v instance.Value) []finding.Suggestion {
	key := strings.Trim(v.Path.Key(), `"'`)
	if key == v.Path.Key() || key == "" {
		return nil
	}
	return []finding.Suggestion{Move(v, v.Path.Parent().Child(key))}
}
