package worker

import (
	"bufio"
	"encoding/gob"
	"io"

	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// send and receive start a new gob stream for each message, as a lasting one would keep a buffer the size of the largest chart.
func send(out io.Writer, message any) error { return gob.NewEncoder(out).Encode(message) }

func receive(in *bufio.Reader, message any) error { return gob.NewDecoder(in).Decode(message) }

// Each request gets one response.
type request struct {
	// Template is that of a deploy tool. If it is set, nothing else is.
	Template *gotemplate.Job

	Chart    uint64
	Prepared *render.Prepared // sent when the worker asks for it
	Job      render.Job
	Values   wireValue
	// IncludedByValues names the definitions that templates within the values or the defaults include.
	IncludedByValues []string
}

type response struct {
	NeedsChart bool
	Result     render.Result
	Template   gotemplate.Result
}

// wireValue carries a value through gob, which cannot hold nil in an
// interface. JSON would lose the difference between float64 and int64.
type wireValue struct {
	Type   values.Type
	Scalar any
	Keys   []string
	Items  []wireValue
}

func pack(v any) wireValue {
	w := wireValue{Type: values.TypeOf(v)}
	switch v := v.(type) {
	case values.Map:
		for key, item := range v {
			w.Keys, w.Items = append(w.Keys, key), append(w.Items, pack(item))
		}
	case []any:
		for _, item := range v {
			w.Items = append(w.Items, pack(item))
		}
	default:
		w.Scalar = v
	}
	return w
}

func (w wireValue) unpack() any {
	switch w.Type {
	case values.Object:
		table := make(values.Map, len(w.Keys))
		for i, key := range w.Keys {
			table[key] = w.Items[i].unpack()
		}
		return table
	case values.Array:
		list := make([]any, len(w.Items))
		for i, item := range w.Items {
			list[i] = item.unpack()
		}
		return list
	}
	return w.Scalar
}
