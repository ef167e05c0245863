package language

import (
	"errors"
	"hash/maphash"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/internal/panics"
)

// Fault is the first place at which a text does not parse.
type Fault struct {
	// Language is that of the text, or PromQL for an expression in a file of rules.
	Language Name
	Line     int // counted from 0
	// Reason is never a parser's quotation of the text, which may be a secret.
	Reason phrase.Text
}

// The sizes above which a text is not parsed. The parsers of TOML and PromQL do not limit their depth.
const (
	maxFile       = 1 << 20 // as for a ConfigMap
	maxTOML       = 128 << 10
	maxExpression = 16 << 10
)

type faultKey struct {
	language Name
	name     string
	content  uint64
}

var (
	// faults spares parsing a chart's dashboards and rules again after each edit.
	faults = cache.NewTable[faultKey, *Fault]()
	seed   = maphash.MakeSeed()
)

// Fault returns why the text does not parse, or nil if it does or may.
func (t Text) Fault() *Fault {
	const size = 200
	key := faultKey{t.Language, t.Path.Key(), maphash.String(seed, t.Content)}
	return faults.GetOrCompute(key, func() (*Fault, int) { return t.findFault(), size })
}

func (t Text) findFault() *Fault {
	if len(t.Content) > maxFile {
		return nil
	}
	fault := t.parse()
	if fault == nil || fault.Language != t.Language {
		return fault // an expression in a file has been through this function by itself
	}
	if render.HoldsStandIn(t.Content) || isTemplate(t.Content, t.Language) {
		return nil
	}
	fault = t.With(fillPlaceholders(t.Content, t.Language)).parse()
	if fault == nil || hasBarePlaceholder(t.Line(fault.Line), t.Language) {
		return nil
	}
	return fault
}

func (t Text) parse() (fault *Fault) {
	// A parser that panics has shown nothing about the text.
	_ = panics.Catch(func() error {
		switch content := strings.TrimPrefix(t.Content, "\ufeff"); {
		case t.Language == JSON && t.IsData():
			fault = parseJSONFile(t.Path.Key(), content)
		case t.Language == JSON:
			fault = parseJSON(content)
		case t.Language == YAML:
			fault = parseYAML(content)
		case t.Language == TOML:
			fault = parseTOML(content)
		case t.Language == PromQL:
			fault = parsePromQL(content)
		}
		return nil
	})
	return fault
}

// wording gives our words for the errors of a parser that hold some text.
type wording struct {
	holds  string
	reason phrase.Text
}

func reasonFor(message string, wordings []wording, otherwise phrase.Text) phrase.Text {
	for _, w := range wordings {
		if strings.Contains(message, w.holds) {
			return w.reason
		}
	}
	return otherwise
}

const endsEarly phrase.Text = "it ends too early, as when a bracket or quote is left open"

var tomlWordings = []wording{
	{"already", "a key or table is defined twice"},
	{"strings cannot contain newlines", "a quote is left open"},
	{"escape", "a backslash starts no valid escape"},
	{"expected a comma", "a comma or closing bracket is missing"},
	{"unexpected EOF", endsEarly},
	{"expected value", "a value is missing, or a string lacks its quotes"},
	{"must start with a digit", "a value is missing, or a string lacks its quotes"},
	{"expected '.' or '='", "a key is not followed by ="},
	{"top-level item to end", "more text follows a value, as when a string lacks its quotes"},
}

func parseTOML(text string) *Fault {
	if len(text) > maxTOML {
		return nil
	}
	var document map[string]any
	_, err := toml.Decode(text, &document)
	refusal, ok := errors.AsType[toml.ParseError](err)
	if !ok {
		return nil
	}
	return &Fault{TOML, lineAt(text, refusal.Position.Start), reasonFor(refusal.Message, tomlWordings, "a key or value is malformed")}
}
