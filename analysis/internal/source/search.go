package source

import (
	"bytes"
	"strings"
)

// byFrequency lists the usual characters of YAML, the rarest first.
const byFrequency = "wvk-by./fgh:p#umdclrsnioate "

// Contains is [bytes.Contains] for a word that is not empty. It looks for the word's rarest byte, which is several times quicker.
// Every YAML file is searched for a dozen words, and an open one on each keystroke.
func Contains(text []byte, word string) bool {
	rarest := 0
	for i := range len(word) {
		if strings.IndexByte(byFrequency, word[i]) < strings.IndexByte(byFrequency, word[rarest]) {
			rarest = i
		}
	}
	head, tail := []byte(word[:rarest]), []byte(word[rarest:])
	for at := 0; ; at++ {
		i := bytes.Index(text[at:], tail)
		if i < 0 {
			return false
		}
		if at += i; bytes.HasSuffix(text[:at], head) {
			return true
		}
	}
}
