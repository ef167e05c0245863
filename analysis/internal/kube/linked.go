package kube

import (
	_ "embed"
	"encoding/json"
	"path"
	"reflect"
	"strings"
	"sync"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	monitoringv1alpha1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1alpha1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1alpha2 "sigs.k8s.io/gateway-api/apis/v1alpha2"
	gatewayv1alpha3 "sigs.k8s.io/gateway-api/apis/v1alpha3"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"
)

// LinkedCRD returns the CRD of a kind of the Prometheus operator or the Gateway API, or nil for any other.
func LinkedCRD(kind Kind) *CRD { return linkedCRDs()[kind] }

// linkedCRDs lacks the operator's v1beta1, whose package would link controller-runtime.
var linkedCRDs = sync.OnceValue(func() map[Kind]*CRD {
	linked, builder := runtime.NewScheme(), runtime.NewSchemeBuilder(
		monitoringv1.AddToScheme, monitoringv1alpha1.AddToScheme,
		gatewayv1.Install, gatewayv1beta1.Install, gatewayv1alpha2.Install, gatewayv1alpha3.Install,
	)
	_ = builder.AddToScheme(linked) // registering types never fails
	crds := map[Kind]*CRD{}
	for kind, t := range linked.AllKnownTypes() {
		if _, isResource := t.FieldByName("Spec"); isResource {
			crds[kind] = &CRD{Names: soleVersion(kind), Origin: Linked, define: func(string, bool) *definition { return linkedDefinition(t) }}
		}
	}
	return crds
})

func linkedDefinition(t reflect.Type) *definition {
	schema := schemaOf(t)
	schema.Properties["metadata"] = apiextensionsv1.JSONSchemaProps{Type: "object"}
	delete(schema.Properties, "status")
	return &definition{schema: &schema, namespaced: t.Name() != "GatewayClass", prunes: true, dropsStatus: true}
}

// markers is what the comments on a Go type or field add to its schema. Reflection cannot see those.
type markers struct {
	Schema   json.RawMessage `json:"schema,omitempty"`
	Required bool            `json:"required,omitempty"`
}

// linkedMarkers is written by TestLinkedMarkers.
//
//go:embed linked.json
var linkedMarkers []byte

// markersByName has keys such as "monitoring/v1.Duration" and "monitoring/v1.Endpoint.Port".
var markersByName = sync.OnceValue(func() (table map[string]markers) {
	_ = json.Unmarshal(linkedMarkers, &table) // the test that writes it also reads it
	return table
})

func markedName(pkgPath, typeName string) string {
	return path.Base(path.Dir(pkgPath)) + "/" + path.Base(pkgPath) + "." + typeName
}

func (m markers) addTo(s *apiextensionsv1.JSONSchemaProps) {
	if m.Schema != nil {
		_ = json.Unmarshal(m.Schema, s)
	}
}

// schemaOf returns the schema that controller-gen writes for a Go type, without defaults and rules in CEL.
func schemaOf(t reflect.Type) (s apiextensionsv1.JSONSchemaProps) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case t == reflect.TypeFor[intstr.IntOrString]():
		s.XIntOrString = true
	case t == reflect.TypeFor[resource.Quantity]():
		s.XIntOrString, s.Pattern = true, quantityPattern
	case t == reflect.TypeFor[metav1.Time](), t == reflect.TypeFor[metav1.Duration](), t == reflect.TypeFor[[]byte]():
		s.Type = "string"
	case shapeOf(t) == anyShape:
		s.XPreserveUnknownFields = new(true)
	case t.Kind() == reflect.Slice:
		s.Type, s.Items = "array", &apiextensionsv1.JSONSchemaPropsOrArray{Schema: new(schemaOf(t.Elem()))}
	case t.Kind() == reflect.Map:
		s.Type, s.AdditionalProperties = "object", &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: new(schemaOf(t.Elem()))}
	case t.Kind() == reflect.Struct:
		s.Type, s.Properties = "object", map[string]apiextensionsv1.JSONSchemaProps{}
		addProperties(&s, t)
	case t.Kind() == reflect.Uint, t.Kind() == reflect.Uint16, t.Kind() == reflect.Uint32, t.Kind() == reflect.Uint64:
		s.Type = "integer"
	default:
		s.Type = string(shapeOf(t).types[0])
	}
	markersByName()[markedName(t.PkgPath(), t.Name())].addTo(&s)
	return s
}

func addProperties(s *apiextensionsv1.JSONSchemaProps, t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			addProperties(s, field.Type)
		}
		if name == "" || name == "-" {
			continue
		}
		property, marked := schemaOf(field.Type), markersByName()[markedName(t.PkgPath(), t.Name())+"."+field.Name]
		marked.addTo(&property)
		property.Description = shapeOf(t).docs[name] // only Kubernetes' own types have any
		s.Properties[name] = property
		if marked.Required {
			s.Required = append(s.Required, name)
		}
	}
}
