package report

import (
	"bytes"
	"encoding/json"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/terminal"
)

// JSON returns the report for scripts.
func (r *Report) JSON() string { return encode(r) }

func encode(v any) string {
	var b bytes.Buffer
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	if err := e.Encode(v); err != nil {
		panic(err) // reports hold only strings, integers and booleans
	}
	return terminal.EscapeJSON(b.Bytes())
}
