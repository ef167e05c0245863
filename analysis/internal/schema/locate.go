package schema

import (
	"bytes"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Locate returns the range of the key at an address, or the start of the text if it lies elsewhere.
func (s *Schema) Locate(address string) source.Range {
	pointer, ok := strings.CutPrefix(address, rootAddress+"#/")
	if !ok {
		return source.Range{}
	}
	steps := strings.Split(pointer, "/")
	for i, step := range steps {
		step, _ = url.PathUnescape(step)
		steps[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(step)
	}
	if isJSON(s.Text) {
		return locateJSON(json.NewDecoder(bytes.NewReader(s.Text)), steps)
	}
	root := yamldoc.Parse(s.Text).Documents[0].Root
	if node := root.Find(pathIn(root.Value, steps)); node != nil {
		return node.KeyRange
	}
	return source.Range{}
}

// locateJSON skips through the tokens, as schemas are too large to parse with positions for one lookup.
func locateJSON(d *json.Decoder, steps []string) (at source.Range) {
	for _, step := range steps {
		open, err := d.Token()
		for i := 0; err == nil && d.More(); i++ {
			var name json.Token = strconv.Itoa(i)
			if open == json.Delim('{') {
				name, _ = d.Token()
			}
			if name == step {
				if open == json.Delim('{') {
					end := int(d.InputOffset())
					at = source.Range{Start: max(end-len(step)-len(`""`), 0), End: end}
				}
				break
			}
			err = d.Decode(new(json.RawMessage))
		}
	}
	return at
}
