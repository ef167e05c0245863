package mask

import (
	"context"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// withoutPublic drops the values that only may be secret, and that also are a name, a label, an image
// or a port. A connection string in a Secret holds the name and the port of a Service.
func (m *masker) withoutPublic(ctx context.Context, swaps []swap) ([]swap, error) {
	sure, doubtful := partition(swaps, func(s swap) bool { return s.secrecy == instance.SurelySecret })
	fields, err := m.publicFieldsOfDecoys(ctx, doubtful)
	return append(sure, slices.DeleteFunc(doubtful, func(s swap) bool { return slices.ContainsFunc(fields, s.fills) })...), err
}

// publicField is a field that anyone who can list the objects sees, and that no chart would put a secret in.
type publicField struct {
	key   string
	value any
}

// shortestPart is the length from which a decoy is not part of a name by chance.
const shortestPart = 3

func (s swap) fills(field publicField) bool {
	decoy, text := printed(s.decoy), printed(field.value)
	_, isText := field.value.(string)
	isPartOfText := isText && len(decoy) >= shortestPart && strings.Contains(text, decoy)
	return text == decoy || isPartOfText
}

// publicFieldsOfDecoys returns the public fields that the decoys change.
func (m *masker) publicFieldsOfDecoys(ctx context.Context, swaps []swap) ([]publicField, error) {
	if len(swaps) == 0 || m.renders >= maxRenders/2 {
		return nil, nil
	}
	other, err := m.renderDecoys(ctx, swaps)
	if err != nil {
		return nil, err
	}
	if half := len(swaps) / 2; other.Failure != nil && half > 0 {
		first, err := m.publicFieldsOfDecoys(ctx, swaps[:half])
		if err != nil {
			return nil, err
		}
		second, err := m.publicFieldsOfDecoys(ctx, swaps[half:])
		return append(first, second...), err
	}
	var changed []publicField
	for template, text := range other.Files {
		if text == m.Text[template] {
			continue
		}
		were := publicFields(m.Text[template])
		for field := range publicFields(text) {
			if !were[field] {
				changed = append(changed, field)
			}
		}
	}
	return changed, nil
}

func publicFields(output string) map[publicField]bool {
	fields := map[publicField]bool{}
	manifest.Parse("", output).Each("", nil, func(o manifest.Object) {
		for path, value := range values.All(o.Value) {
			if printed(value) != "" && !o.At(path...).IsData() && isPublic(path, value) {
				fields[publicField{path.Key(), value}] = true
			}
		}
	}, func(*manifest.InvalidYAML) {})
	return fields
}

var (
	// referenceKeys hold the name of an object or of a part of one, wherever they stand.
	referenceKeys = []string{"name", "namespace", "secretName", "serviceName", "serviceAccountName", "claimName", "image", "mountPath", "subPath"}
	numberKeys    = []string{"port", "containerPort", "targetPort", "nodePort", "number", "replicas", "defaultMode", "expirationSeconds"}
	labelMaps     = []string{"labels", "matchLabels", "selector"}
)

func isPublic(path values.Path, value any) bool {
	key, parent := path.Key(), path.Parent().Key()
	switch {
	case values.TypeOf(value).Numeric():
		return slices.Contains(numberKeys, key)
	case key == "key":
		return strings.HasSuffix(parent, "Ref") || path.Parent().Parent().Key() == "items"
	case key == "host":
		return path.HasPrefix(values.Keys("spec", "rules"))
	}
	return slices.Contains(referenceKeys, key) || slices.Contains(labelMaps, parent)
}
