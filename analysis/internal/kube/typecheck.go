package kube

import (
	"encoding/base64"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// check finds every place where v, which lies at the given steps, does not fit
// s. It reports what the server's decoder rejects, but does not stop at the first.
func check(v any, s *shape, steps ...any) []values.Violation {
	c := checker{root: v, path: append(make(values.Path, 0, 16), steps...)}
	c.value(v, s)
	return c.violations
}

// A checker walks a value and its shape together.
type checker struct {
	root       any
	path       values.Path
	violations []values.Violation
}

func (c *checker) report(got any, violation values.Violation) {
	violation.Path, violation.Got = slices.Clone(c.path), got
	c.violations = append(c.violations, violation)
}

func (c *checker) value(v any, s *shape) {
	if v == nil || s == anyShape { // null stands for an absent value of any type
		return
	}
	if list, ok := v.([]any); ok && s.format == base64Format {
		c.bytes(list, s)
		return
	}
	if !s.accepts(values.TypeOf(v)) {
		c.wrongType(v, s)
		return
	}
	switch v := v.(type) {
	case values.Map:
		for key, item := range v {
			c.child(key, item, s)
		}
	case []any:
		for i, item := range v {
			c.child(i, item, s)
		}
	default:
		if s.format.isQuantity() {
			c.quantity(v, s.format)
		} else if detail := formatDetail(v, s.format); detail != "" {
			c.report(v, values.Violation{Kind: values.Invalid, Detail: detail})
		}
	}
}

const unknownFieldDetail = "is not a known field"

func (c *checker) child(step, v any, parent *shape) {
	c.path = append(c.path, step)
	if s := parent.child(step); s != nil {
		c.value(v, s)
	} else {
		c.report(v, values.Violation{
			Kind: values.UnknownField, Fields: parent.fieldNames(), Harmless: true,
			Detail: unknownFieldDetail,
		})
	}
	c.path = c.path[:len(c.path)-1]
}

// bytes judges a list where base64 text is expected: the decoder also takes a list of bytes.
func (c *checker) bytes(list []any, s *shape) {
	octet := shapeOf(reflect.TypeFor[byte]())
	if slices.ContainsFunc(list, func(item any) bool { return len(check(item, octet)) > 0 }) {
		c.wrongType(list, s)
	}
}

func (c *checker) wrongType(v any, s *shape) {
	violation := typeViolation(s)
	violation.Bytes = violation.Quantity && countsBytes(c.root, c.path)
	c.report(v, violation)
}

// typeViolation says what s wants in place of a value of the wrong type.
func typeViolation(s *shape) values.Violation {
	names := make([]string, len(s.types))
	for i, t := range s.types {
		names[i] = typeNames[t]
	}
	violation := values.Violation{
		Kind: values.WrongType, Want: s.types, Quantity: s.format.isQuantity(),
		Detail: "must be " + strings.Join(names, " or "),
	}
	if s.entries != nil && len(s.entries.types) > 0 {
		violation.Item, violation.ItemFields = s.entries.types[0], s.entries.fieldNames()
	}
	return violation
}

var typeNames = map[values.Type]string{
	values.Boolean: "a boolean", values.Integer: "a whole number", values.Number: "a number",
	values.String: "a string", values.Array: "a list", values.Object: "a map",
}

// formatDetail says why a scalar of the right type cannot be decoded, or returns "".
func formatDetail(v any, f format) string {
	text, isText := v.(string)
	if !isText {
		return rangeDetail(v, f)
	}
	var (
		err  error
		want string
	)
	switch f {
	case base64Format:
		_, err = base64.StdEncoding.DecodeString(text)
		want = "encoded in base64"
	case timeFormat:
		_, err = time.Parse(time.RFC3339, text)
		want = "a time such as 2006-01-02T15:04:05Z"
	case microTimeFormat:
		_, err = time.Parse(metav1.RFC3339Micro, text)
		want = "a time such as 2006-01-02T15:04:05.000000Z"
	case durationFormat:
		_, err = time.ParseDuration(text)
		want = aDuration
	}
	if err == nil {
		return ""
	}
	return "must be " + want
}

// rangeDetail says why a number does not fit an integer type, or returns "".
func rangeDetail(v any, f format) string {
	var low, high int64
	switch f {
	case byteFormat:
		low, high = 0, math.MaxUint8
	case int32Format:
		low, high = math.MinInt32, math.MaxInt32
	case int64Format:
		low, high = math.MinInt64, math.MaxInt64
	default:
		return ""
	}
	n, fits := v.(int64)
	if x, ok := v.(float64); ok {
		n, fits = int64(x), math.Abs(x) < 1<<63
	}
	switch x, _ := values.Float(v); {
	case fits && low <= n && n <= high:
		return ""
	case x < 0:
		return fmt.Sprintf("must be at least %d", low)
	}
	return fmt.Sprintf("must be at most %d", high)
}
