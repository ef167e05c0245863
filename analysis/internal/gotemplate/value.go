package gotemplate

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// value is the result of an expression.
type value struct {
	data any
	// from is the path in the job's data that it was read from, or nil.
	from values.Path
}

// unknown is data that cannot be worked out. It may also lie within a map or a list.
type unknown struct{ cause *values.Cause }

func unknownFor(cause *values.Cause) value { return value{data: unknown{cause}} }

// cause returns why v itself is unknown, or nil. That includes a map of which only some entries are known.
func (v value) cause() *values.Cause {
	data := v.data
	if table, isMap := data.(values.Map); isMap {
		data = table[UnknownKey]
	}
	u, _ := data.(unknown)
	return u.cause
}

// causeWithin returns why v or a part of it is unknown, or nil.
func (v value) causeWithin() *values.Cause {
	first := v.cause()
	visit := func(item any) {
		// The order of a map must not decide the cause.
		if cause := (value{data: item}).causeWithin(); cause != nil && (first == nil || cause.Name < first.Name) {
			first = cause
		}
	}
	switch data := v.data.(type) {
	case values.Map:
		for _, item := range data {
			visit(item)
		}
	case []any:
		for _, item := range data {
			visit(item)
		}
	}
	return first
}

// child returns an entry or item of v.
func (v value) child(step, data any) value {
	if v.from == nil {
		return value{data: data}
	}
	return value{data, v.from.Child(step)}
}

// forget makes v unknown for all that hold it, if it is a map.
func (v value) forget(cause *values.Cause) {
	if table, isMap := v.data.(values.Map); isMap && table != nil {
		clear(table)
		table[UnknownKey] = unknown{cause}
	}
}

// decode returns the data of a job.
func decode(job Job) any {
	root := values.Map{}
	for _, field := range job.Data {
		var data any
		decoder := json.NewDecoder(strings.NewReader(field.JSON))
		decoder.UseNumber()
		if decoder.Decode(&data) != nil {
			data = unknown{failedAction}
		}
		if data = retype(data, job.Tool); len(field.Path) == 0 {
			return data
		}
		parent, last := root, len(field.Path)-1
		for _, key := range field.Path[:last] {
			if parent[key] == nil {
				parent[key] = values.Map{}
			}
			parent = parent[key].(values.Map)
		}
		parent[field.Path[last]] = data
	}
	return root
}

// retype gives decoded JSON the types that the tool has for it.
func retype(data any, tool Tool) any {
	switch data := data.(type) {
	case json.Number:
		if whole, err := strconv.Atoi(data.String()); err == nil && tool == Helmfile {
			return whole
		}
		fraction, _ := data.Float64()
		return fraction
	case []any:
		for i, item := range data {
			data[i] = retype(item, tool)
		}
	case values.Map:
		cause, isUnknown := data[UnknownKey].(values.Map)
		for key, item := range data {
			data[key] = retype(item, tool)
		}
		if isUnknown {
			name, _ := cause["Name"].(string)
			cure, _ := cause["Cure"].(string)
			data[UnknownKey] = unknown{&values.Cause{Name: name, Cure: cure, Encrypted: cause["Encrypted"] == true}}
		}
	}
	return data
}
