package kube

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/valuesls/valuesls/analysis/internal/diskcache"
)

// KeepIn has a CRD from [ScanCRDs] keep its parsed schemas in the disk cache. It must come before any other use.
// A CRD that a render gave may hold the user's values, and must not be kept.
func (c *CRD) KeepIn(disk *diskcache.Cache) {
	if disk == nil {
		return
	}
	parse := c.define
	c.define = func(version string, documented bool) *definition {
		entry := disk.Entry("CRD", func(add func(...[]byte)) { add(c.text, fmt.Appendln(nil, c.place, version, documented)) })
		if def := loadDefinition(entry); def != nil {
			return def
		}
		def := parse(version, documented)
		if def != nil {
			storeDefinition(entry, def)
		}
		return def
	}
}

// A storedDefinition has the schema as Protocol Buffers, which are read many times faster than YAML or JSON.
type storedDefinition struct {
	definition
	encoded []byte
}

func (s *storedDefinition) code(c *diskcache.Codec) {
	c.Bools(&s.namespaced, &s.prunes, &s.dropsStatus)
	c.Bytes(&s.encoded)
}

func loadDefinition(entry *diskcache.Entry) *definition {
	s := storedDefinition{definition: definition{schema: &apiextensionsv1.JSONSchemaProps{}}}
	if !entry.Load(s.code) || s.schema.Unmarshal(s.encoded) != nil {
		return nil
	}
	return &s.definition
}

// storeDefinition encodes the schema at once, as compiling changes it.
func storeDefinition(entry *diskcache.Entry, def *definition) {
	if encoded, err := def.schema.Marshal(); err == nil {
		entry.Store((&storedDefinition{*def, encoded}).code)
	}
}
