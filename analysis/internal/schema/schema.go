// Package schema validates values against JSON Schema as Helm does, but
// offline, and reduces the outcome to one violation for each mistake.
//
//   - schema.go compiles a schema, and holds the extra schemas that are built in.
//   - references.go resolves remote references from the download cache.
//   - validate.go turns the library's errors into violations, and
//     alternatives.go explains a failed anyOf or oneOf.
//   - early.go follows the library that Helm used up to 3.18.4.
//   - limits.go bounds the work of compiling and validating.
//   - describe.go says what a schema knows of a path, for hover and completion.
//   - locate.go finds a part of a schema in its text.
//   - quantity.go adds the x-quantity keyword.
package schema

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
)

// rootAddress is the address that Helm gives a chart's schema.
const rootAddress = "file:///values.schema.json"

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct {
	Path string // of its file; empty if it is built in
	Text []byte
	// Unresolved lists the references that could not be followed, and that accept anything.
	Unresolved []string

	root  *jsonschema.Schema
	guard timelimit.Guard

	validating sync.Mutex // the compiled schema has one budget, so validations take turns
	budget     budget
}

// Options says how to compile a schema.
type Options struct {
	// Downloaded returns a remote schema that is in the cache. It may be nil.
	Downloaded func(url string) ([]byte, bool)
	// Extra enables the x-quantity keyword, which Helm does not know.
	Extra bool
	// EarlyHelm applies the schema as Helm up to 3.18.4 does.
	EarlyHelm bool
}

// InvalidError says that a schema is at fault, and not a limit or a reference that is not at hand.
type InvalidError struct{ error }

// Compile compiles a schema, written as JSON or YAML. It opens no file and no connection.
// The error is [ErrLimit] if that takes too long.
func Compile(path string, text []byte, o Options) (*Schema, error) {
	s := &Schema{Path: path, Text: text}
	invalid, err := timelimit.Run(context.Background(), &s.guard, maxTime, func(context.Context) error { return s.compile(o) })
	if err != nil {
		return nil, limitedError(err)
	}
	if invalid != nil && len(s.Unresolved) == 0 {
		return nil, InvalidError{invalid}
	}
	if invalid != nil {
		return nil, invalid
	}
	return s, nil
}

func (s *Schema) compile(o Options) error {
	document, err := decode(s.Text)
	if err != nil {
		return err
	}
	l := &loader{schema: s, downloaded: o.Downloaded}
	l.dropUnresolvedFragments(document, rootAddress)
	compiler := jsonschema.NewCompiler()
	if o.EarlyHelm {
		followEarlyHelm(compiler, document)
	}
	compiler.UseLoader(l)
	if o.Extra {
		compiler.RegisterVocabulary(quantityVocabulary)
		compiler.AssertVocabs()
	}
	if err := compiler.AddResource(rootAddress, document); err != nil {
		return err
	}
	if s.root, err = compiler.Compile(rootAddress); err != nil {
		return errors.New(strings.ReplaceAll(strings.Join(strings.Fields(err.Error()), " "), rootAddress, ""))
	}
	all := reachable(s.root)
	s.relaxAroundUnresolved(all)
	for _, part := range all {
		s.budget.charge(part)
	}
	return nil
}

// Title returns the schema's own name for what it describes.
func (s *Schema) Title() string { return s.root.Title }

func decode(text []byte) (any, error) {
	if !isJSON(text) {
		var err error
		if text, err = yaml.YAMLToJSON(text); err != nil {
			return nil, err
		}
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}

func isJSON(text []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) }

//go:embed builtin
var builtin embed.FS

// Builtin returns the text of the extra schema that is shipped for charts of this name.
func Builtin(chart string) ([]byte, bool) {
	text, err := builtin.ReadFile("builtin/" + chart + ".yaml")
	return text, err == nil
}
