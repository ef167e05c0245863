package fix

import (
	"slices"
	"strings"
	"unicode"
)

// minSlipWord is the length from which a word with one wrong letter is more likely a slip than another word.
const minSlipWord = 5

// SlipOf returns the first of the names from which name differs by one slip of the fingers, or "". Names are often
// made to resemble each other, so web-1 and web-2, zone-a and zone-b, or login and logins are no slips.
func SlipOf(name string, names []string) string {
	if slices.Contains(names, name) {
		return ""
	}
	for _, other := range names {
		if word, _ := SlippedWord(name, other); word != "" {
			return other
		}
	}
	return ""
}

// SlippedWord returns the one word in which two names differ, as each spells it, if that is a slip.
func SlippedWord(name, other string) (word, meant string) {
	if difference := len(name) - len(other); difference < -1 || difference > 1 {
		return "", ""
	}
	start := 0
	for start < min(len(name), len(other)) && name[start] == other[start] {
		start++
	}
	start = strings.LastIndexFunc(name[:start], isNoLetter) + 1
	word, meant = firstWord(name[start:]), firstWord(other[start:])
	isRestSame := name[start+len(word):] == other[start+len(meant):]
	isPlural := word == meant+"s" || meant == word+"s"
	if !isRestSame || isPlural {
		return "", ""
	}
	if isShort := max(len(word), len(meant)) < minSlipWord; isShort || likenessOf(word, meant) != Mistyped {
		return "", ""
	}
	return word, meant
}

func isNoLetter(c rune) bool { return !unicode.IsLetter(c) }

func firstWord(text string) string {
	if end := strings.IndexFunc(text, isNoLetter); end >= 0 {
		return text[:end]
	}
	return text
}
