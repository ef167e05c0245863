package render

import (
	"reflect"

	"github.com/mitchellh/copystructure"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// deepCopy gives what sprig's function does. That one copies .Files byte by byte through reflection,
// so a common line such as this takes most of a render:
//
//	{{ $context := deepCopy . }}
func deepCopy(original any) any {
	copied, err := mustDeepCopy(original)
	if err != nil {
		panic("deepCopy error: " + err.Error())
	}
	return copied
}

func mustDeepCopy(original any) (any, error) {
	switch original := original.(type) {
	case string, bool, int, int64, float64:
		return original, nil
	case values.Map:
		return copyMap(original)
	case []any:
		return copyList(original)
	}
	switch v := reflect.ValueOf(original); {
	case v.Kind() == reflect.Map && v.CanConvert(mapType): // such as .Values
		copied, err := copyMap(v.Convert(mapType).Interface().(values.Map))
		return reflect.ValueOf(copied).Convert(v.Type()).Interface(), err
	case v.Kind() == reflect.Map && v.CanConvert(filesType):
		return original, nil // no function of a template can change .Files
	}
	return copystructure.Copy(original)
}

var mapType, filesType = reflect.TypeFor[values.Map](), reflect.TypeFor[map[string][]byte]()

func copyMap(original values.Map) (copied values.Map, err error) {
	if original == nil {
		return nil, nil
	}
	copied = make(values.Map, len(original))
	for key, item := range original {
		if copied[key], err = copyItem(item); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

func copyList(original []any) (copied []any, err error) {
	if original == nil {
		return nil, nil
	}
	copied = make([]any, len(original))
	for i, item := range original {
		if copied[i], err = copyItem(item); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

// copyItem takes a null, which sprig fails on only at the top.
func copyItem(item any) (any, error) {
	if item == nil {
		return nil, nil
	}
	return mustDeepCopy(item)
}
