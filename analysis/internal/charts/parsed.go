package charts

import (
	"crypto/sha256"

	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// A parsedValues is what Helm 3 makes of a values.yaml.
type parsedValues struct {
	values values.Map
	err    error
}

// parsedByText serves the many charts that have one subchart, and the several steps that read one chart's defaults.
// It has a bound of its own, as each keystroke in a values.yaml adds an entry.
var parsedByText = cache.NewReservedTable[[sha256.Size]byte, parsedValues](8 << 20)

// parsedSize estimates the memory of the values in a text.
func parsedSize(text []byte) int { return 4 * len(text) }

// parseValues reads a values.yaml as Helm 3 does. The result is shared, and must not be changed.
func parseValues(text []byte) (values.Map, error) {
	p := parsedByText.GetOrCompute(sha256.Sum256(text), func() (parsedValues, int) {
		root, _ := yamldoc.ReadDirectly(text, yamldoc.AsFloat)
		if table, isMap := root.(values.Map); isMap {
			return parsedValues{values: table}, parsedSize(text)
		}
		parsed, err := chartutil.ReadValues(text)
		return parsedValues{parsed, err}, parsedSize(text)
	})
	return p.values, p.err
}

// RememberDefaults takes what another process has read from a values.yaml, as Helm 3 does.
func RememberDefaults(text []byte, parsed values.Map) {
	parsedByText.Put(sha256.Sum256(text), parsedValues{values: parsed}, parsedSize(text))
}
