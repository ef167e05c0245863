package fix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Likeness grades how much two words resemble each other. Lower is closer.
type Likeness int

// The grades.
const (
	Recased  Likeness = iota // the same but for case, - and _
	Mistyped                 // one letter is wrong, or two have changed places
	Misspelt                 // two letters are wrong, in a long word
	SameStem                 // replicas and replicaCount
	Unrelated
)

// Lengths below which a resemblance is chance.
const (
	minWord     = 3
	minStem     = 4
	minLongWord = 7
)

var separators = strings.NewReplacer("-", "", "_", "")

func likenessOf(a, b string) Likeness {
	short, long := separators.Replace(strings.ToLower(a)), separators.Replace(strings.ToLower(b))
	if len(short) > len(long) {
		short, long = long, short
	}
	if short == long {
		return Recased
	}
	if len(short) < minWord {
		return Unrelated
	}
	if len(long)-len(short) <= 2 {
		switch distance := levenshtein.ComputeDistance(short, long); {
		case distance == 1 && len(long) > minWord, distance == 2 && areSwapped(short, long):
			return Mistyped
		case distance == 2 && len(short) >= minLongWord:
			return Misspelt
		}
	}
	if shareStem(short, long) {
		return SameStem
	}
	return Unrelated
}

// areSwapped reports whether two neighbouring letters have changed places.
func areSwapped(a, b string) bool {
	i := 0
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return i+1 < len(a) && a[:i]+string([]byte{a[i+1], a[i]})+a[i+2:] == b
}

func shareStem(short, long string) bool {
	singular := strings.TrimSuffix(short, "s")
	switch {
	case strings.HasPrefix(long, singular): // replicas, replicaCount
		return len(singular) >= minStem
	case strings.HasPrefix(long, "extra"+singular): // env, extraEnvVars
		return true
	}
	return len(short) >= minLongWord && strings.HasSuffix(long, short) // annotations, podAnnotations
}

// maxNearMisses bounds the keys or places that are offered for one mistake.
const maxNearMisses = 3

// Resembling returns the candidates that are closest to word, and at least as close as worst.
func Resembling(word string, candidates []string, worst Likeness) (closest []string) {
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
	return closest[:min(len(closest), maxNearMisses)]
}
