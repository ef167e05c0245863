package schema

import (
	"errors"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/xeipuuv/gojsonschema"
)

// formats are those that either library knows.
var formats = strings.Fields(`date date-time duration email hostname idn-email ipv4 ipv6 iri iri-reference json-pointer period
	relative-json-pointer semver time uri uri-reference uri-template uuid`)

// followEarlyHelm sets the compiler up like the library that Helm used up to 3.18.4. That enforces
// "format" by checks of its own, which refuse all but strings and null, and knows no draft after 7. It changes the document.
func followEarlyHelm(compiler *jsonschema.Compiler, document any) {
	root, _ := document.(map[string]any)
	if draft, _ := root["$schema"].(string); !strings.Contains(draft, "/draft-0") {
		delete(root, "$schema")
	}
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.AssertFormat()
	for _, name := range formats {
		compiler.RegisterFormat(&jsonschema.Format{Name: name, Validate: func(v any) error {
			if v != nil && !gojsonschema.FormatCheckers.IsFormat(name, v) {
				return errors.New("does not match")
			}
			return nil
		}})
	}
}
