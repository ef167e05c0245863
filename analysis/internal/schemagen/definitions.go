package schemagen

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A node is a JSON Schema, or a map of them.
type node = map[string]any

// definitions holds the schemas that several places refer to.
type definitions struct{ byName node }

func newDefinitions() *definitions { return &definitions{node{}} }

func (d *definitions) named(name string, schema node) node {
	d.byName[name] = schema
	return node{"$ref": "#/definitions/" + name}
}

var notInName = lazyregexp.New(`[^\w.-]+`)

// shared names a schema after its content, so that a change elsewhere in the chart does not rename it.
func (d *definitions) shared(title string, schema node) node {
	sum := sha256.Sum256([]byte(jsonOf(schema)))
	return d.named(fmt.Sprintf("%s-%x", notInName.ReplaceAllString(title, "-"), sum[:5]), schema)
}

func jsonOf(schema any) string {
	text, _ := json.Marshal(schema) // all that it holds came from JSON or from a template's constants
	return string(text)
}

// usedBy returns the definitions that a schema refers to, directly or not.
func (d *definitions) usedBy(schema any) node {
	used := node{}
	var visit func(v any)
	visit = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				visit(item)
			}
		case node:
			ref, _ := v["$ref"].(string)
			if name, isRef := strings.CutPrefix(ref, "#/definitions/"); isRef && used[name] == nil && d.byName[name] != nil {
				used[name] = d.byName[name]
				visit(used[name])
			}
			for _, inner := range v {
				visit(inner)
			}
		}
	}
	visit(schema)
	return used
}
