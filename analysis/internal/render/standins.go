package render

import (
	"encoding/base64"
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

// sprigFunctions is the table that Helm's engine copies for each render. The engine has no option
// to replace a function, and rewriting the calls would miss those in values and change Helm's errors.
//
//go:linkname sprigFunctions github.com/Masterminds/sprig/v3.genericMap
var sprigFunctions map[string]any

// realFunctions is that table without the stand-ins.
var realFunctions = sprig.GenericFuncMap()

// installStandIns changes the functions for the whole process, which is a worker.
var installStandIns = sync.OnceFunc(func() { maps.Copy(sprigFunctions, standIns) })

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

	"genPrivateKey":  func(string) string { return StandInText },
	"derivePassword": func(_ uint32, _, _, _, _ string) string { return StandInText },
	"htpasswd":       func(user, _ string) string { return user + ":" + StandInText },
	"bcrypt":         func(string) string { return StandInText },
	"encryptAES":     encryptAES,
	"decryptAES":     decryptAES,

	"randAlphaNum": randAlpha,
	"randAlpha":    randAlpha,
	"randAscii":    randAlpha,
	"randNumeric":  func(count int) string { return strings.Repeat("7", max(count, 0)) },
	"randBytes":    randBytes,
	"randInt":      randInt,
	"shuffle":      func(text string) string { return text },
	"uuidv4":       func() string { return "a0000000-0000-4000-8000-000000000000" },
	"now":          func() time.Time { return time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC) },

	// The real ones follow the random order of a map.
	"keys":   sortedKeys,
	"values": valuesByKey,
}

func randAlpha(count int) string {
	count = max(count, 0)
	return strings.Repeat(StandInText, count/len(StandInText)+1)[:count]
}

// randBytes returns the base64 of count bytes.
func randBytes(count int) string {
	zeros := base64.StdEncoding.EncodeToString(make([]byte, count))
	digits := strings.Count(zeros, "A")
	return randAlpha(digits) + zeros[digits:]
}

func randInt(least, limit int) int {
	rand.IntN(limit - least) // panics for an empty range, as the real one does
	return least + (limit-least)/2
}

// encrypted is what encryptAES makes of any text.
var encrypted = randBytes(32)

func encryptAES(_, text string) string {
	if text == "" {
		return ""
	}
	return encrypted
}

func decryptAES(password, text string) (string, error) {
	if text == encrypted {
		return StandInText, nil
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
