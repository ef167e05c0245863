package yamldoc

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	goyaml "go.yaml.in/yaml/v2"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// helmRead reads a document as chartutil.ReadValues does, but takes any root.
func helmRead(text string) (value any, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("yaml: %v", cause)
		}
	}()
	// Helm decodes YAML, prints it as JSON and reads that. Most documents show without those two steps what they give.
	var decoded any
	if err := goyaml.Unmarshal([]byte(text), &decoded); err != nil {
		return nil, fmt.Errorf("error converting YAML to JSON: %w", err)
	}
	if value, isPlain := asJSON(decoded, AsFloat); isPlain {
		return value, nil
	}
	err = yaml.Unmarshal([]byte(text), &value)
	return value, err
}

// ReadDirectly returns what decoding YAML by way of JSON gives, without that detour. number gives what the reader of the JSON
// makes of a number. It reports false if number does, and for a document that is broken or needs the detour.
func ReadDirectly(text []byte, number func(float64) (any, bool)) (value any, ok bool) {
	var decoded any
	if goyaml.Unmarshal(text, &decoded) != nil {
		return nil, false
	}
	return asJSON(decoded, number)
}

// AsFloat takes a number as Helm does in values.
func AsFloat(n float64) (any, bool) { return n, !math.IsNaN(n) && !math.IsInf(n, 0) }

// asJSON returns what a trip through JSON makes of a decoded value. It gives up
// on what that trip may refuse or rewrite: a key that is no string, .inf, a time and binary data.
func asJSON(decoded any, number func(float64) (any, bool)) (value any, isPlain bool) {
	switch decoded := decoded.(type) {
	case nil, bool:
		return decoded, true
	case int:
		return number(float64(decoded))
	case float64:
		return number(decoded)
	case string:
		return decoded, utf8.ValidString(decoded)
	case []any:
		list := make([]any, len(decoded))
		for i, item := range decoded {
			if list[i], isPlain = asJSON(item, number); !isPlain {
				return nil, false
			}
		}
		return list, true
	case map[any]any:
		table := make(values.Map, len(decoded))
		for key, item := range decoded {
			name, isString := key.(string)
			if table[name], isPlain = asJSON(item, number); !isPlain || !isString || !utf8.ValidString(name) {
				return nil, false
			}
		}
		return table, true
	}
	return nil, false
}

// ReadPlain returns what Helm makes of text written without quotes after a key.
func ReadPlain(text string) (any, error) {
	if value, ok := quickValue(text); ok && isWord(text) {
		return value, nil
	}
	f := Parse([]byte("k: " + text))
	if f.Err != nil {
		return nil, errors.New(f.Err.Message)
	}
	root := f.Documents[0].Root
	if len(f.Documents) > 1 || len(root.Children) != 1 || len(root.Children[0].Replaced) > 0 {
		return nil, errors.New("the text is more than one value")
	}
	return root.Children[0].Value, nil
}

// isWord reports whether s has only characters that mean nothing to YAML's syntax.
func isWord(s string) bool {
	for i := range len(s) {
		if c := s[i]; !isNameChar(c) && !isOneOf(c, "./") {
			return false
		}
	}
	return true
}

// quickValue returns the value of a plain scalar of one line, where there is no need to ask Helm.
func quickValue(plain string) (value any, ok bool) {
	switch plain {
	case "", "null":
		return nil, true
	case "true", "false":
		return plain == "true", true
	}
	if isLetter(plain[0]) || plain[0] == '/' {
		// Only short words are booleans or null.
		return strings.Clone(plain), len(plain) > len("false") || !isKeyword(plain)
	}
	if isFlag(plain) || hasUnit(plain) {
		return strings.Clone(plain), true
	}
	if !isDecimal(plain) {
		return nil, false
	}
	n, err := strconv.ParseFloat(plain, 64)
	return n, err == nil
}

// isFlag reports whether s starts like --verbose.
func isFlag(s string) bool { return len(s) > 2 && s[:2] == "--" && isLetter(s[2]) }

// hasUnit reports a word such as 512Mi or 30s, which has a letter that no form of number has.
func hasUnit(s string) bool { return isDigit(s[0]) && isWord(s) && strings.ContainsAny(s, "ghikmsGKM") }

// isDecimal reports whether s is a number such as 12 or 0.5, and not octal as 0755 is.
func isDecimal(s string) bool {
	whole, _, _ := strings.Cut(s, ".")
	leadingZero := s[0] == '0' && whole != "0"
	if !isDigit(s[0]) || leadingZero {
		return false
	}
	return strings.TrimLeft(s, "0123456789.") == "" && strings.Count(s, ".") <= 1
}

func isKeyword(word string) bool {
	switch strings.ToLower(word) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// resolve returns what Helm makes of the scalar e, read alone. If the scalars so read
// give the same values as Helm's reading of the whole document, their ranges are right.
func (e *element) resolve(text string, indent int) any {
	written := slice(text, e.Range)
	if e.tag.Empty() && !multiline(written) {
		if value, ok := quickValue(written); ok && e.style == values.Plain {
			return value
		}
		if inner := e.text(text); e.quoted() && !strings.ContainsAny(inner, `\'`) {
			return strings.Clone(inner)
		}
	}
	if e.style == values.Block {
		// The blank lines that follow can be part of the value.
		end := nextLine(text, e.End)
		for end < len(text) && skipBlanks(text, end) == lineEnd(text, end) {
			end = nextLine(text, end)
		}
		written = text[e.Start:end]
	} else {
		written, indent = strings.ReplaceAll(lineBreaks.Replace(written), "\n", "\n "), 0
		if strings.HasSuffix(written, ":") { // as in [a:]
			return written
		}
	}
	read, _ := helmRead(spaces(indent) + "k: " + slice(text, e.tag) + " " + written)
	value, _ := values.Get(read, values.Keys("k"))
	if values.TypeOf(value).Collection() {
		return written // no scalar after all, which the comparison with Helm's values will show
	}
	return value
}

func (e *element) quoted() bool {
	return e.style == values.SingleQuoted || e.style == values.DoubleQuoted
}

// text returns a scalar as written, without quotes.
func (e *element) text(text string) string {
	if e.quoted() {
		return text[e.Start+1 : e.End-1]
	}
	return slice(text, e.Range)
}

// keyName returns the string that Helm makes of the scalar e as a key.
func (e *element) keyName(text string) string {
	switch value := e.value.(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	}
	// Helm prints a number from the integer or float32 that it first read.
	read, _ := helmRead("? " + slice(text, e.tag) + " " + slice(text, e.Range))
	table, _ := read.(values.Map)
	for name := range table {
		return name
	}
	return e.text(text)
}
