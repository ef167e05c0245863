package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// likeness grades how much two keys resemble each other. Lower is closer.
type likeness int

const (
	recased  likeness = iota // the same but for case, - and _
	slipped                  // one slip of the keyboard
	misspelt                 // two, in a long word
	akin                     // a common stem: replicas and replicaCount
	unrelated
)

var separators = strings.NewReplacer("-", "", "_", "")

func likenessOf(a, b string) likeness {
	a, b = separators.Replace(strings.ToLower(a)), separators.Replace(strings.ToLower(b))
	if len(a) > len(b) {
		a, b = b, a
	}
	const shortest, long, stem = 3, 7, 4
	switch {
	case a == b:
		return recased
	case len(a) < shortest:
		return unrelated
	case len(b)-len(a) <= 2:
		distance := levenshtein.ComputeDistance(a, b)
		if len(b) > shortest && distance == 1 || distance == 2 && swapped(a, b) {
			return slipped
		}
		if distance == 2 && len(a) >= long {
			return misspelt
		}
	}
	singular := strings.TrimSuffix(a, "s")
	if len(singular) >= stem && strings.HasPrefix(b, singular) || strings.HasPrefix(b, "extra"+singular) ||
		len(a) >= long && strings.HasSuffix(b, a) {
		return akin
	}
	return unrelated
}

// swapped reports whether two neighbouring letters have changed places.
func swapped(a, b string) bool {
	i := 0
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return len(a) == len(b) && i+1 < len(a) && a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
}

// maxSuggestions bounds the keys or places that are offered for one mistake.
const maxSuggestions = 3

// resembling returns the candidates that are closest to word, and at least as close as worst.
func resembling(word string, candidates []string, worst likeness) (closest []string) {
	for _, candidate := range candidates {
		switch grade := likenessOf(word, candidate); {
		case candidate == word:
		case grade < worst:
			closest, worst = []string{candidate}, grade
		case grade == worst:
			closest = append(closest, candidate)
		}
	}
	slices.SortStableFunc(closest, func(a, b string) int {
		return cmp.Compare(levenshtein.ComputeDistance(word, a), levenshtein.ComputeDistance(word, b))
	})
	return closest[:min(len(closest), maxSuggestions)]
}
