package yamldoc

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestMaskLine(t *testing.T) {
	for text, want := range map[string]string{
		`password: «"abc»`:                         `password: «"•••»`,
		"a:\r\n  - «name»: x y # why\r\nb: 1":      "  - «name»: ••• # •••",
		bom + "a: x«y»z":                           "a: «•••»",
		"«password:abc»":                           "«•••»",
		"«password:»abc":                           "«•••»",
		"- «PASSWORD=a: b»":                        "- «•••»",
		"a: «b: c»":                                "a: «•••»",
		"a: «*abc»":                                "a: «•••»",
		"a: &abc !d «»":                            "a: ••• «»",
		"a: «'it's'»":                              "a: «'•••'•••»",
		`«a»: {b: c, "d": ["e, f: g", h], i: j: k`: `«a»: {b: •••, "d": ["•••", •••], i: •••`,
		`  "a": «"b"»,`:                            `  "a": «"•••"»,`,
		`«a»: ""`:                                  `«a»: ""`,
		"«a»: {}":                                  "«a»: {}",
		"a: «{{ .X }}»":                            "a: «•••»",
		"«a»: |- # why":                            "«a»: |- # •••",
		"a: |\n  «user»: x\n":                      "  «•••»",
		"a: |\n  x\n«b»: y\n":                      "«b»: •••",
		"a: \"x\n  «user»: y\"\n":                  "  «•••»",
		"a: \"x\n  y\"\n«b»: z\n":                  "«b»: •••",
		"a: [x, 'y\n  «user»: z']\n":               "  «•••»",
		"# «password: abc»":                        "# «•••»",
		`  password = «"a: b"»`:                    "  «•••»",
		"«---» x":                                  "«---» •••",
		"a: 1\n«»":                                 "«»",
		"a: «x\n  y»":                              "a: «•••»",
	} {
		plain, at := marked(text)
		line, within := MaskLine([]byte(plain), at)
		if got := line[:within.Start] + "«" + slice(line, within) + "»" + line[within.End:]; got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// These words occur only in the values and comments that an author writes.
var sampleWords = regexp.MustCompile(`512Mi|words|http|2024|# above|beside|inside|k: v`)

func TestMasksAndMessagesShowNoValue(t *testing.T) {
	for seed := range rounds {
		a := newAuthor(seed, true)
		valid := a.document()
		for _, text := range []string{valid, a.typo(valid)} {
			if err := Parse([]byte(text)).Err; err != nil && sampleWords.MatchString(err.Message+err.Title) {
				t.Fatalf("%q gives %+v", text, err)
			}
			for r := range lines(text, 0) {
				line, within := MaskLine([]byte(text), span(r.Start+a.IntN(r.End-r.Start+1), r.End))
				if within.Start < 0 || within.Start > within.End || within.End > len(line) {
					t.Fatalf("%q gives %v in %q", text, within, line)
				}
				// A typo can turn a value into a key.
				if text == valid && (sampleWords.MatchString(line) || !utf8.ValidString(line)) {
					t.Fatalf("%q shows %q", text, line)
				}
			}
		}
	}
}

func TestBrokenValuesStayMasked(t *testing.T) {
	const punctuation = `"'@*&!|>[]{},:#%=\` + "`"
	for seed := range rounds {
		a := newAuthor(seed, false)
		mark := func() string { return pick(a, strings.Split(punctuation, "")...) }
		text := "a:\n  password: " + mark() + "hunter" + mark() + "hunter" + mark() + "hunter\n"
		line, _ := MaskLine([]byte(text), span(5, 5))
		isQuotedKey := strings.Contains(text, `":`) || strings.Contains(text, `':`)
		if !strings.HasPrefix(line, "  password: ") || (strings.Contains(line, "hunter") && !isQuotedKey) {
			t.Fatalf("%q shows %q", text, line)
		}
		if err := Parse([]byte(text)).Err; err != nil && strings.Contains(err.Message+err.Title, "hunter") {
			t.Fatalf("%q gives %+v", text, err)
		}
	}
}
