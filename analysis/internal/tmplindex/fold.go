package tmplindex

import (
	"reflect"
	"strconv"
	"strings"

	"github.com/Masterminds/sprig/v3"
)

// foldable holds the functions that charts build keys and names with. They are pure and cannot panic.
var foldable = func() map[string]reflect.Value {
	all, pure := sprig.TxtFuncMap(), map[string]reflect.Value{}
	for name := range strings.FieldsSeq(`toString lower upper title untitle camelcase kebabcase snakecase trim
		trimAll trimPrefix trimSuffix trunc replace contains hasPrefix hasSuffix split splitList`) {
		pure[name] = reflect.ValueOf(all[name])
	}
	return pure
}()

// fold calls a pure function on constants, of which the last may have alternatives.
func (in *interp) fold(c invocation) (value, bool) {
	fn, ok := foldable[c.name]
	if !ok || fn.Type().NumIn() != len(c.args) || !c.arg(-1).only(literal) {
		return value{}, false
	}
	var out value
	for _, last := range c.arg(-1).atoms {
		args := make([]reflect.Value, len(c.args))
		for i, arg := range c.args {
			val, ok := arg.constant()
			if i == len(args)-1 {
				val, ok = last.val, true
			}
			text, _ := val.(string)
			if !ok || val == nil || len(text) > maxText {
				return value{}, false
			}
			if args[i] = reflect.ValueOf(val); !args[i].Type().AssignableTo(fn.Type().In(i)) {
				return value{}, false
			}
		}
		in.spend(16)
		out = in.join(out, in.fromGo(fn.Call(args)[0].Interface()))
	}
	if c.name == "toString" || c.name == "trim" {
		out.cond = c.arg(-1).cond
	}
	return out, true
}

func (in *interp) fromGo(v any) value {
	switch v := v.(type) {
	case string:
		return in.textValue(v)
	case []string:
		items := make([]value, len(v))
		for i, s := range v {
			items[i] = constant(s)
		}
		return exactList(items)
	case map[string]string: // from split
		d := &dict{exact: true, born: in.tick()}
		for i := range len(v) {
			key := "_" + strconv.Itoa(i)
			d.fields = append(d.fields, field{key, constant(v[key])})
		}
		return dictValue(d)
	}
	return constant(v)
}
