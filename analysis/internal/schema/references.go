package schema

import (
	"net/url"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// loader serves references from the download cache alone.
type loader struct {
	schema     *Schema
	downloaded func(string) ([]byte, bool)
}

func (l *loader) cached(address string) ([]byte, bool) {
	if l.downloaded == nil || !Remote(address) {
		return nil, false
	}
	return l.downloaded(address)
}

// Load implements [jsonschema.URLLoader]. A document that is not downloaded accepts anything.
func (l *loader) Load(address string) (any, error) {
	if strings.HasPrefix(address, "urn:") {
		return true, nil // Helm too lets an unknown URN accept anything
	}
	text, ok := l.cached(address)
	if !ok {
		l.schema.Unresolved = append(l.schema.Unresolved, address) // the library loads an address once
		slices.Sort(l.schema.Unresolved)
		return true, nil
	}
	document, err := decode(text)
	l.dropUnresolvedFragments(document, address)
	return document, err
}

// dropUnresolvedFragments makes the references into documents that are not downloaded name
// the whole document. What Load gives in its place has no parts to point to:
//
//	"$ref": "types.json#/definitions/port"
func (l *loader) dropUnresolvedFragments(document any, address string) {
	base, err := url.Parse(address)
	if err != nil {
		return
	}
	root, _ := document.(map[string]any)
	draft, _ := root["$schema"].(string)
	atHand := map[string]bool{address: true}
	eachObject(document, base, draft, func(_ map[string]any, base *url.URL) { atHand[base.String()] = true })
	eachObject(document, base, draft, func(object map[string]any, base *url.URL) {
		ref, _ := object["$ref"].(string)
		whole, _, hasFragment := strings.Cut(ref, "#")
		target, err := base.Parse(whole)
		if !hasFragment || err != nil || target.Host == "json-schema.org" { // the library has the drafts
			return
		}
		address := target.String()
		if _, known := atHand[address]; !known {
			_, atHand[address] = l.cached(address)
		}
		if whole != "" && !atHand[address] {
			object["$ref"] = whole
		}
	})
}

// eachObject visits the objects in a schema of the given draft, each with the address that its references start from.
func eachObject(document any, base *url.URL, draft string, visit func(map[string]any, *url.URL)) {
	switch document := document.(type) {
	case map[string]any:
		if id := idOf(document, draft); id != "" {
			if own, err := base.Parse(id); err == nil {
				base = own
			}
		}
		visit(document, base)
		for _, item := range document {
			eachObject(item, base, draft, visit)
		}
	case []any:
		for _, item := range document {
			eachObject(item, base, draft, visit)
		}
	}
}

// idOf returns the address that a subschema gives itself, without a fragment, or "".
func idOf(object map[string]any, draft string) string {
	id, _ := object["$id"].(string)
	if strings.Contains(draft, "/draft-04/") {
		id, _ = object["id"].(string)
	}
	if _, isRef := object["$ref"]; isRef && strings.Contains(draft, "/draft-0") {
		return "" // up to draft 7, a reference hides its siblings
	}
	id, _, _ = strings.Cut(id, "#")
	return id
}

// relaxAroundUnresolved removes the keywords that would reject a value because a missing
// document accepts anything. Here every value would match both alternatives:
//
//	"oneOf": [{"$ref": "s3.json"}, {"$ref": "gcs.json"}]
func (s *Schema) relaxAroundUnresolved(all []*jsonschema.Schema) {
	if len(s.Unresolved) == 0 {
		return
	}
	uncertain := s.leadingToUnresolved(all)
	isUncertain := func(part *jsonschema.Schema) bool { return uncertain[part] }
	for _, part := range all {
		if uncertain[part.Not] {
			part.Not = nil
		}
		if uncertain[part.If] {
			part.If = nil
		}
		if uncertain[part.Contains] {
			part.MaxContains = nil
		}
		if uncertain[part] { // the missing document may evaluate more
			part.UnevaluatedProperties, part.UnevaluatedItems = nil, nil
		}
		if slices.ContainsFunc(part.OneOf, isUncertain) {
			if part.AnyOf == nil {
				part.AnyOf = part.OneOf
			}
			part.OneOf = nil
		}
	}
}

// leadingToUnresolved returns those of all from which a missing document can be reached.
func (s *Schema) leadingToUnresolved(all []*jsonschema.Schema) map[*jsonschema.Schema]bool {
	users := map[*jsonschema.Schema][]*jsonschema.Schema{}
	var queue []*jsonschema.Schema
	for _, part := range all {
		for _, used := range subschemas(part) {
			users[used] = append(users[used], part)
		}
		if slices.Contains(s.Unresolved, strings.TrimSuffix(part.Location, "#")) {
			queue = append(queue, part)
		}
	}
	found := map[*jsonschema.Schema]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		if part := queue[0]; !found[part] {
			found[part], queue = true, append(queue, users[part]...)
		}
	}
	return found
}

// Remote reports whether a reference could be downloaded.
func Remote(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
