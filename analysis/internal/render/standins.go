package render

import (
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
)

// StandInText occurs in the output of the calls that are replaced. Nothing is known about a field that holds it.
const StandInText = "vlsstub"

// standIns replace calls that are slow (key generation takes seconds) or random,
// so that two renders differ only where the values do. Each takes
// the arguments of the call, and stays on its line.
var standIns = func() map[string]string {
	const (
		text        = `coalesce "` + StandInText + `"`
		certificate = `coalesce (dict "Cert" "` + StandInText + `" "Key" "` + StandInText + `")`
	)
	letters := `printf "%.[2]*[1]s" "` + strings.Repeat(StandInText, 80) + `"`
	return map[string]string{
		"genCA": certificate, "genCAWithKey": certificate, "buildCustomCert": certificate,
		"genSelfSignedCert": certificate, "genSelfSignedCertWithKey": certificate,
		"genSignedCert": certificate, "genSignedCertWithKey": certificate,
		"genPrivateKey": text, "derivePassword": text, "htpasswd": text, "bcrypt": text,
		"randAlphaNum": letters, "randAlpha": letters, "randAscii": letters,
		"randNumeric": `printf "%.[2]*[1]s" "` + strings.Repeat("7", 560) + `"`,
		"randBytes":   `coalesce (b64enc "` + StandInText + `")`,
		"randInt":     "coalesce",
		"shuffle":     "print",
		"uuidv4":      `"a0000000-0000-4000-8000-000000000000"`,
		"now":         `(toDate "2006-01-02" "2030-01-01")`,
	}
}()

// standInEdits returns the edits that put stand-ins into a template. They add no line.
func standInEdits(calls []tmplindex.Call) (edits []source.Edit) {
	for _, call := range calls {
		start, end := int(call.Start), int(call.End)
		if standIn, ok := standIns[call.Function]; ok {
			edits = append(edits, source.Edit{Range: source.Range{Start: start, End: start + len(call.Function)}, Text: standIn})
		} else if call.Function == "keys" {
			// Its order is random.
			edits = append(edits, source.Edit{Range: source.Range{Start: end, End: end}, Text: " | sortAlpha "})
		}
	}
	return edits
}
