package source

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestContainsEqualsTheLibrarys(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	draw := func(length int) string {
		var b strings.Builder
		for range length {
			b.WriteByte("ae-X"[random.IntN(4)])
		}
		return b.String()
	}
	for range 5000 {
		text, word := draw(random.IntN(20)), draw(1+random.IntN(4))
		if got := Contains([]byte(text), word); got != strings.Contains(text, word) {
			t.Fatalf("%q in %q: %t", word, text, got)
		}
	}
}
