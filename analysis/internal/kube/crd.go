package kube

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// CRD is one CustomResourceDefinition (v1 or v1beta1), compiled on first use. It is safe for concurrent use.
type CRD struct {
	Names
	Source string // the caller's label, for messages
	Origin Origin

	text  []byte      // the document that holds it, if one does
	place values.Path // within that document
	// define returns nil if there is no schema for the version. It may leave out descriptions unless they are asked for.
	define func(version string, documented bool) *definition
	rivals []*CRD // other copies, any of which may be the cluster's

	mu        sync.Mutex
	compiled  map[string]compiledVersion
	contested *CRD // the last result of withRivals
}

// Names is what a CRD adds to a cluster.
type Names struct {
	Group, Kind string
	Versions    []string
	unserved    []string // among the versions
}

func soleVersion(kind Kind) Names {
	return Names{Group: kind.Group, Kind: kind.Kind, Versions: []string{kind.Version}}
}

// Defines reports whether the kind is this one, in whatever version.
func (n Names) Defines(kind Kind) bool { return n.Group == kind.Group && n.Kind == kind.Kind }

// APIVersions returns the entries that the CRD adds to Helm's .Capabilities.APIVersions.
func (n Names) APIVersions() (apis []string) {
	for _, version := range n.Versions {
		if !slices.Contains(n.unserved, version) {
			apis = append(apis, n.Group+"/"+version, n.Group+"/"+version+"/"+n.Kind)
		}
	}
	return apis
}

// Has reports whether the CRD, which may be nil, has the kind in its version.
func (c *CRD) Has(kind Kind) bool {
	return c != nil && c.Defines(kind) && slices.Contains(c.Versions, kind.Version)
}

// Size returns the bytes of its text.
func (c *CRD) Size() int { return len(c.text) }

func (c *CRD) hasSameText(other *CRD) bool { return c.text != nil && bytes.Equal(c.text, other.text) }

// compiledVersion holds the rules of a version, or else the cause for which there are none.
type compiledVersion struct {
	rules *customRules
	cause Cause
}

// rules returns the compiled schema of a version, or else nil and the cause.
func (c *CRD) rules(version string) (*customRules, Cause) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known, done := c.compiled[version]
	if !done {
		// The result is shared, so it must not depend on one caller's context.
		rules, err := timelimit.Run(context.Background(), new(timelimit.Guard), maxTime, func(context.Context) *customRules { return c.compile(version) })
		known.rules = rules
		if rules == nil {
			known.cause = cmp.Or(causeOf(err), UnusableCRD)
		}
		if c.compiled == nil {
			c.compiled = map[string]compiledVersion{}
		}
		c.compiled[version] = known
	}
	return known.rules, known.cause
}

// compile returns nil if the version has no schema that a server would accept.
func (c *CRD) compile(version string) *customRules {
	def := c.define(version, false)
	if def == nil {
		return nil
	}
	var props apiextensions.JSONSchemaProps
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(def.schema, &props, nil) != nil {
		return nil
	}
	rules := &customRules{crd: c, shape: def.shape(false), namespaced: def.namespaced, prunes: def.prunes, dropsStatus: def.dropsStatus}
	rules.fields = countFields(rules.shape)
	if s, err := structural.NewStructural(&props); err == nil && len(structural.ValidateStructural(nil, s)) == 0 {
		rules.structural = s
		withoutComputedMessages.Visit(s)
	} else if def.prunes {
		return nil
	}
	var err error
	if rules.openAPI, _, err = validation.NewSchemaValidator(&props); err != nil {
		return nil
	}
	rules.documented = sync.OnceValue(func() *shape {
		if def := c.define(version, true); def != nil {
			return def.shape(true)
		}
		return rules.shape
	})
	return rules
}

// withoutComputedMessages removes the messageExpression of CEL rules, since it may quote secrets.
var withoutComputedMessages = structural.Visitor{Structural: func(s *structural.Structural) bool {
	for i := range s.XValidations {
		s.XValidations[i].MessageExpression = ""
	}
	return false
}}

// A definition is what a CRD says of one of its versions.
type definition struct {
	schema                          *apiextensionsv1.JSONSchemaProps
	namespaced, prunes, dropsStatus bool
}

// definitionIn reads one version of the CRD at a place in a document, or returns nil if it has no schema for it.
func definitionIn(text []byte, at values.Path, version string, documented bool) *definition {
	var doc values.Map
	if documented {
		doc, _ = Decode(text)
	} else {
		doc = decodeWithout(text, isDescription)
	}
	found, _ := values.Get(doc, at)
	crd, _ := found.(values.Map)
	spec, _ := crd["spec"].(values.Map)
	entry := versionEntry(spec, version)
	if entry == nil {
		return nil
	}
	// In v1beta1, versions may share one schema and one set of subresources.
	holder, _ := entry["schema"].(values.Map)
	if holder == nil {
		holder, _ = spec["validation"].(values.Map)
	}
	ownStatus, _ := values.Get(entry, values.Keys("subresources", "status"))
	sharedStatus, _ := values.Get(spec, values.Keys("subresources", "status"))
	preserves, stated := spec["preserveUnknownFields"].(bool)
	if !stated {
		preserves = kindOf(crd).Version == "v1beta1"
	}
	def := &definition{
		namespaced:  spec["scope"] != "Cluster",
		prunes:      !preserves,
		dropsStatus: ownStatus != nil || sharedStatus != nil,
	}
	if decodeInto(holder["openAPIV3Schema"], &def.schema) != nil || def.schema == nil {
		return nil
	}
	return def
}

// versionEntry returns the item of spec.versions for a version, or nil.
// A v1beta1 CRD may have only "version: v1", for which the item is empty.
func versionEntry(spec values.Map, version string) values.Map {
	entries, _ := spec["versions"].([]any)
	for _, entry := range entries {
		if entry, _ := entry.(values.Map); entry["name"] == version {
			return entry
		}
	}
	if len(entries) == 0 && spec["version"] == version {
		return values.Map{}
	}
	return nil
}
