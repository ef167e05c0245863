package render

import (
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/cache"
)

// Helm's toYaml is the slowest part of many renders, and most of its calls repeat those of an earlier render.
// Helm lays it over sprig's table, so only a call by another name can reach a stand-in. A call that is
// not renamed, as in a value given to tpl, merely takes longer.
const (
	toYAMLName = "toYaml"
	// toYAMLStandIn is as long as that name, which keeps the columns in Helm's errors.
	toYAMLStandIn = "vlsYml"
)

// withToYAMLStandIn returns a template that calls the stand-in at the given offsets.
func withToYAMLStandIn(template []byte, calls []int) []byte {
	if len(calls) == 0 {
		return template
	}
	renamed := slices.Clone(template)
	for _, at := range calls {
		copy(renamed[at:], toYAMLStandIn)
	}
	return renamed
}

// withToYAMLName returns an error of Helm's as it is for the template that the author wrote.
func withToYAMLName(message string) string {
	return strings.ReplaceAll(message, toYAMLStandIn, toYAMLName)
}

// printedYAML holds results of toYaml, by their JSON.
var printedYAML = cache.NewReservedTable[string, string](4 << 20)

// maxRemembered keeps out the values that the table would count as smaller than they are.
const maxRemembered = 512 << 10

// toYAML takes the same two steps as Helm's function, and remembers the second. Like that, it prints nothing for an error.
func toYAML(value any) string {
	asJSON, err := json.Marshal(value)
	if err != nil {
		return ""
	}
	if text, ok := printedYAML.Get(string(asJSON)); ok {
		return text
	}
	printed, _ := yaml.JSONToYAML(asJSON)
	text := strings.TrimSuffix(string(printed), "\n")
	if len(asJSON) <= maxRemembered {
		printedYAML.Put(string(asJSON), text, len(asJSON)+len(text))
	}
	return text
}
