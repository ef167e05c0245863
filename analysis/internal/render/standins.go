package render

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
	_ "unsafe" // for go:linkname

	"github.com/Masterminds/sprig/v3"
)

// StandInText occurs in the output of the functions that are replaced. Nothing is known about a field that holds it.
const StandInText = "vlsstub"

// chance holds the constants that the stand-ins return.
type chance struct {
	text, digit, uuid string
	now               time.Time
}

// The two differ in every place, so that what differs between a render with each is random.
var (
	usualChance = chance{StandInText, "7", "a0000000-0000-4000-8000-000000000000", time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)}
	otherChance = chance{"wmtrpxc", "3", "b1111111-1111-4111-9111-111111111111", time.Date(2041, time.December, 22, 13, 14, 15, 0, time.UTC)}
)

// drawn is that of the current render. A worker runs one at a time.
var drawn = &usualChance

func drawFor(job Job) {
	if drawn = &usualChance; job.OtherChance {
		drawn = &otherChance
	}
}

// sprigFunctions is the table that Helm's engine copies for each render. The engine has no option
// to replace a function, and rewriting the calls would miss those in values and change Helm's errors.
//
//go:linkname sprigFunctions github.com/Masterminds/sprig/v3.genericMap
var sprigFunctions map[string]any

// realFunctions is that table without the stand-ins.
var realFunctions = sprig.GenericFuncMap()

// installStandIns changes the functions for the whole process, which is a worker.
var installStandIns = sync.OnceFunc(func() {
	maps.Copy(sprigFunctions, standIns)
	sprigFunctions[toYAMLStandIn] = toYAML
})

// standIns replace the functions that are slow (key generation takes seconds) or random, so that two renders
// differ only where the values do. Each has the parameters of the real one, and refuses what that refuses.
var standIns = map[string]any{
	"genCA":                    genCA,
	"genCAWithKey":             genCAWithKey,
	"genSelfSignedCert":        genSelfSignedCert,
	"genSelfSignedCertWithKey": genSelfSignedCertWithKey,
	"genSignedCert":            genSignedCert,
	"genSignedCertWithKey":     genSignedCertWithKey,
	"buildCustomCert":          buildCustomCert,

	"genPrivateKey":  func(string) string { return drawn.text },
	"derivePassword": func(_ uint32, _, password, _, _ string) string { return hashOf(password) },
	"htpasswd":       func(user, password string) string { return user + ":" + hashOf(password) },
	"bcrypt":         hashOf,
	"encryptAES":     encryptAES,
	"decryptAES":     decryptAES,

	"randAlphaNum": randAlpha,
	"randAlpha":    randAlpha,
	"randAscii":    randAlpha,
	"randNumeric":  func(count int) string { return strings.Repeat(drawn.digit, max(count, 0)) },
	"randBytes":    randBytes,
	"randInt":      randInt,
	"shuffle":      shuffle,
	"uuidv4":       func() string { return drawn.uuid },
	"now":          func() time.Time { return drawn.now },

	"deepCopy":     deepCopy,
	"mustDeepCopy": mustDeepCopy,

	// The real ones follow the random order of a map.
	"keys":   sortedKeys,
	"values": valuesByKey,
}

func randAlpha(count int) string {
	count = max(count, 0)
	return strings.Repeat(drawn.text, count/len(drawn.text)+1)[:count]
}

// randBytes returns the base64 of count bytes.
func randBytes(count int) string {
	zeros := base64.StdEncoding.EncodeToString(make([]byte, count))
	digits := strings.Count(zeros, "A")
	return randAlpha(digits) + zeros[digits:]
}

func randInt(least, limit int) int {
	rand.IntN(limit - least) // panics for an empty range, as the real one does
	middle := least + (limit-least)/2
	if drawn == &otherChance {
		return max(least, middle-1)
	}
	return middle
}

func shuffle(text string) string {
	letters := []rune(text)
	if drawn == &otherChance {
		slices.Reverse(letters)
	}
	return string(letters)
}

// hashOf changes with the password, as a real hash does.
func hashOf(password string) string {
	sum := sha256.Sum256([]byte(password))
	return drawn.text + hex.EncodeToString(sum[:8])
}

func encryptAES(_, text string) string {
	if text == "" {
		return ""
	}
	return (hashOf(text) + randAlpha(32))[:43] + "=" // as long as two blocks in base64
}

func decryptAES(password, text string) (string, error) {
	if strings.HasPrefix(text, drawn.text) {
		return drawn.text, nil
	}
	return realFunctions["decryptAES"].(func(string, string) (string, error))(password, text)
}

func sortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

func valuesByKey(dict map[string]any) []any {
	items := []any{}
	for _, key := range sortedKeys(dict) {
		items = append(items, dict[key])
	}
	return items
}
