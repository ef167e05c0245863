package toolversion

import (
	"bytes"
	"strings"
)

// byFrequency lists the usual characters of YAML, the rarest first.
const byFrequency = "wvk-by./fgh:p#umdclrsnioate "

// has is [bytes.Contains], which is several times quicker when it can look for a rare first byte.
// Every YAML file is searched for a dozen words, and an open one on each keystroke.
func has(text []byte, word string) bool {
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
