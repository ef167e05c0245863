package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"math/big"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/message"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Syntax is an application's own way to write a quantity: a decimal number and one of its suffixes.
type Syntax struct {
	Suffixes map[string]*big.Rat // the factor of each; "" allows a string without one
	Bytes    bool
}

// Ordered returns the suffixes from the smallest factor to the largest.
func (s *Syntax) Ordered() []string {
	return slices.SortedFunc(maps.Keys(s.Suffixes), func(a, b string) int {
		return cmp.Or(s.Suffixes[a].Cmp(s.Suffixes[b]), cmp.Compare(a, b))
	})
}

var numberAndSuffix = lazyregexp.New(`^(?:\d+\.?\d*|\.\d+)(.*)$`)

// Validate implements [jsonschema.SchemaExt].
func (s *Syntax) Validate(ctx *jsonschema.ValidatorContext, v any) {
	if text, ok := v.(string); ok {
		if match := numberAndSuffix.FindStringSubmatch(text); match == nil || s.Suffixes[match[1]] == nil {
			ctx.AddError(syntaxError{s})
		}
	}
}

type syntaxError struct{ *Syntax }

func (syntaxError) KeywordPath() []string                   { return []string{"x-quantity"} }
func (syntaxError) LocalizedString(*message.Printer) string { return "is not a quantity" }

var quantityVocabulary = &jsonschema.Vocabulary{URL: "urn:valuesls:quantity", Compile: compileSyntax}

var errSyntax = errors.New("x-quantity needs suffixes: a map from each suffix to its positive factor")

func compileSyntax(_ *jsonschema.CompilerContext, object map[string]any) (jsonschema.SchemaExt, error) {
	keyword, present := object["x-quantity"]
	if !present {
		return nil, nil
	}
	settings, _ := keyword.(map[string]any)
	suffixes, _ := settings["suffixes"].(map[string]any)
	if len(suffixes) == 0 {
		return nil, errSyntax
	}
	syntax := &Syntax{Suffixes: map[string]*big.Rat{}, Bytes: settings["bytes"] == true}
	for suffix, factor := range suffixes {
		number, _ := factor.(json.Number)
		if approximate, err := number.Float64(); err != nil || approximate <= 0 {
			return nil, errSyntax
		}
		syntax.Suffixes[suffix], _ = new(big.Rat).SetString(number.String())
	}
	return syntax, nil
}
