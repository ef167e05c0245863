package kube

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// goShapes caches the shapes of Go types. It starts with those that have a JSON form of their own.
var goShapes = struct {
	sync.Mutex
	byType map[reflect.Type]*shape
}{byType: map[reflect.Type]*shape{
	reflect.TypeFor[resource.Quantity]():  {types: []values.Type{values.String, values.Number}, format: quantityFormat},
	reflect.TypeFor[intstr.IntOrString](): {types: []values.Type{values.Integer, values.String}, format: int32Format},
	reflect.TypeFor[metav1.Time]():        {types: stringShape.types, format: timeFormat},
	reflect.TypeFor[metav1.MicroTime]():   {types: stringShape.types, format: microTimeFormat},
	reflect.TypeFor[metav1.Duration]():    {types: stringShape.types, format: durationFormat},
	reflect.TypeFor[[]byte]():             {types: stringShape.types, format: base64Format},
}}

// shapeOf returns what the JSON decoder accepts for a Go type.
func shapeOf(t reflect.Type) *shape {
	goShapes.Lock()
	defer goShapes.Unlock()
	return goShape(t)
}

func goShape(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s := goShapes.byType[t]; s != nil {
		return s
	}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) { // such as RawExtension
		return anyShape
	}
	s := &shape{}
	goShapes.byType[t] = s
	switch t.Kind() {
	case reflect.Bool:
		s.types = []values.Type{values.Boolean}
	case reflect.String:
		enum := kubeversion.EnumOf(goTypeName(t))
		s.types, s.since = stringShape.types, enum.Since
		if enum.Closed {
			s.choices = anys(slices.DeleteFunc(slices.Clone(enum.Values), func(word string) bool { return isRetiredChoice(t, word) }))
		} else {
			s.wellKnown = anys(enum.Values)
		}
	case reflect.Uint8:
		s.types, s.format = []values.Type{values.Integer}, byteFormat
	case reflect.Int32:
		s.types, s.format = []values.Type{values.Integer}, int32Format
	case reflect.Int, reflect.Int64:
		s.types, s.format = []values.Type{values.Integer}, int64Format
	case reflect.Float32, reflect.Float64:
		s.types = []values.Type{values.Number}
	case reflect.Slice:
		s.types, s.entries = []values.Type{values.Array}, goShape(t.Elem())
	case reflect.Map:
		s.types, s.entries = []values.Type{values.Object}, goShape(t.Elem())
	case reflect.Struct:
		s.types, s.fields, s.docs = []values.Type{values.Object}, map[string]*shape{}, map[string]string{}
		s.goType = goTypeName(t)
		s.required = kubeversion.RequiredFields(s.goType)
		addFields(s, t)
	default:
		s.open = true
	}
	return s
}

func addFields(s *shape, t reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous:
			inline := goShape(field.Type)
			maps.Copy(s.fields, inline.fields)
			maps.Copy(s.docs, inline.docs)
		case name == "" && field.IsExported():
			s.fields[field.Name] = goShape(field.Type)
		case name != "" && name != "-":
			s.fields[name] = goShape(field.Type)
		}
	}
	if documented, ok := reflect.Zero(t).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		maps.Copy(s.docs, documented.SwaggerDoc())
	}
}

func anys(words []string) (list []any) {
	for _, word := range words {
		list = append(list, word)
	}
	return list
}
