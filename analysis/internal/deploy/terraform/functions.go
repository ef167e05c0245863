package terraform

import (
	"crypto/md5"  //nolint:gosec // Terraform has this function.
	"crypto/sha1" //nolint:gosec // Terraform has this function.
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are Terraform's pure functions of values. [evaluator.special] has those that need more than values.
var functions = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"alltrue":         foldBools(cty.True, cty.Value.And),
	"anytrue":         foldBools(cty.False, cty.Value.Or),
	"base64decode":    ofString(base64Decode),
	"base64encode":    ofString(func(s string) (string, error) { return base64.StdEncoding.EncodeToString([]byte(s)), nil }),
	"basename":        ofString(func(s string) (string, error) { return path.Base(s), nil }),
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       stdlib.ChunklistFunc,
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        stdlib.ContainsFunc,
	"csvdecode":       stdlib.CSVDecodeFunc,
	"dirname":         ofString(func(s string) (string, error) { return path.Dir(s), nil }),
	"distinct":        stdlib.DistinctFunc,
	"element":         stdlib.ElementFunc,
	"endswith":        ofTwoStrings(strings.HasSuffix),
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatdate":      stdlib.FormatDateFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"index":           indexFunc,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"length":          lengthFunc,
	"log":             stdlib.LogFunc,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"md5":             ofString(func(s string) (string, error) { return fmt.Sprintf("%x", md5.Sum([]byte(s))), nil }), //nolint:gosec // See the import.
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"parseint":        stdlib.ParseIntFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"replace":         replaceFunc,
	"reverse":         stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"sha1":            ofString(func(s string) (string, error) { return fmt.Sprintf("%x", sha1.Sum([]byte(s))), nil }), //nolint:gosec // See the import.
	"sha256":          ofString(func(s string) (string, error) { return fmt.Sprintf("%x", sha256.Sum256([]byte(s))), nil }),
	"sha512":          ofString(func(s string) (string, error) { return fmt.Sprintf("%x", sha512.Sum512([]byte(s))), nil }),
	"signum":          stdlib.SignumFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"startswith":      ofTwoStrings(strings.HasPrefix),
	"strcontains":     ofTwoStrings(strings.Contains),
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"sum":             sumFunc,
	"timeadd":         stdlib.TimeAddFunc,
	"title":           stdlib.TitleFunc,
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"upper":           stdlib.UpperFunc,
	"urlencode":       ofString(func(s string) (string, error) { return url.QueryEscape(s), nil }),
	"values":          stdlib.ValuesFunc,
	"yamldecode":      ctyyaml.YAMLDecodeFunc,
	"yamlencode":      ctyyaml.YAMLEncodeFunc,
	"zipmap":          stdlib.ZipmapFunc,
}

// conversions are the functions that only change a value's type.
var conversions = map[string]cty.Type{
	"tobool": cty.Bool, "tonumber": cty.Number, "tostring": cty.String,
	"tolist": cty.List(cty.DynamicPseudoType), "tomap": cty.Map(cty.DynamicPseudoType), "toset": cty.Set(cty.DynamicPseudoType),
}

func newFunction(result cty.Type, run func(args []cty.Value) (cty.Value, error), parameters ...cty.Type) function.Function {
	spec := &function.Spec{
		Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return run(args) },
	}
	for _, t := range parameters {
		spec.Params = append(spec.Params, function.Parameter{Type: t})
	}
	return function.New(spec)
}

func ofString(run func(string) (string, error)) function.Function {
	return newFunction(cty.String, func(args []cty.Value) (cty.Value, error) {
		result, err := run(args[0].AsString())
		return cty.StringVal(result), err
	}, cty.String)
}

func ofTwoStrings(holds func(a, b string) bool) function.Function {
	return newFunction(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func foldBools(start cty.Value, join func(a, b cty.Value) cty.Value) function.Function {
	return newFunction(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		result := start
		for _, v := range args[0].AsValueSlice() {
			if v.IsNull() {
				v = cty.False
			}
			result = join(result, v)
		}
		return result, nil
	}, cty.List(cty.Bool))
}

var errRefused = errors.New("the function refuses its arguments")

func base64Decode(s string) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if !utf8.Valid(decoded) {
		return "", errRefused
	}
	return string(decoded), err
}

// These differ from the functions of the same name in cty, or are not there.
var (
	lengthFunc = newFunction(cty.Number, func(args []cty.Value) (cty.Value, error) {
		switch v := args[0]; {
		case v.Type() == cty.String:
			return stdlib.Strlen(v)
		case v.Type().IsObjectType():
			return cty.NumberIntVal(int64(v.LengthInt())), nil
		}
		return stdlib.Length(args[0])
	}, cty.DynamicPseudoType)

	indexFunc = newFunction(cty.Number, func(args []cty.Value) (cty.Value, error) {
		if !args[0].IsWhollyKnown() || !args[1].IsWhollyKnown() {
			return cty.UnknownVal(cty.Number), nil
		}
		if t := args[0].Type(); t.IsListType() || t.IsTupleType() {
			if i := slices.IndexFunc(args[0].AsValueSlice(), func(v cty.Value) bool { return v.Equals(args[1]).True() }); i >= 0 {
				return cty.NumberIntVal(int64(i)), nil
			}
		}
		return cty.NilVal, errRefused
	}, cty.DynamicPseudoType, cty.DynamicPseudoType)

	replaceFunc = newFunction(cty.String, func(args []cty.Value) (cty.Value, error) {
		if old := args[1].AsString(); len(old) > 1 && old[0] == '/' && old[len(old)-1] == '/' {
			return stdlib.RegexReplace(args[0], cty.StringVal(old[1:len(old)-1]), args[2])
		}
		return stdlib.Replace(args[0], args[1], args[2])
	}, cty.String, cty.String, cty.String)

	sumFunc = newFunction(cty.Number, func(args []cty.Value) (cty.Value, error) {
		numbers, sum := args[0].AsValueSlice(), cty.Zero
		if len(numbers) == 0 || slices.ContainsFunc(numbers, cty.Value.IsNull) {
			return cty.NilVal, errRefused
		}
		for _, n := range numbers {
			sum = sum.Add(n)
		}
		return sum, nil
	}, cty.List(cty.Number))
)
