package fix

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxExact is the largest whole number that a values file can hold exactly.
const maxExact = 1 << 53

// Number returns n in the kind that the value's layer gives, so that a fix need not move it to another.
func Number(v instance.Value, n float64) any {
	if v.Layer.Route != release.File && isWhole(n) {
		return int64(n)
	}
	return n
}

func isWhole(n float64) bool { return n == math.Trunc(n) }

// ToInteger suggests the whole numbers that the user may have meant.
func ToInteger(v instance.Value) []finding.Suggestion { return toNumber(v, values.Integer, nil) }

// toNumber suggests the value as a Number or an Integer. field is where it is rejected, if that is known.
func toNumber(v instance.Value, want values.Type, field values.Path) (suggestions []finding.Suggestion) {
	kind := finding.ToNumber
	if want == values.Integer {
		kind = finding.ToInteger
	}
	for _, r := range readings(v, want, field) {
		fits := math.Abs(r.n) <= maxExact && (want == values.Number || isWhole(r.n))
		if !fits || values.Equal(r.n, v.Value) {
			continue
		}
		s := set(v, Number(v, r.n), kind, r.certain)
		if r.spelling != "" {
			s.Changes[0].Spelling, s.Title, s.TitleWithValue = r.spelling, "Remove the quotes", ""
		}
		suggestions = append(suggestions, s)
	}
	return suggestions
}

// reading is a number that a value may stand for.
type reading struct {
	n        float64
	certain  bool
	spelling string // if the usual one will not do
}

func readings(v instance.Value, want values.Type, field values.Path) []reading {
	if n, isNumber := values.Float(v.Value); isNumber {
		return neighbours(n, want)
	}
	text := strings.TrimSpace(v.AsString())
	if values.IsDecimal(text) {
		return decimalReadings(text, want, field.Key()+v.Path.Key())
	}
	if r, ok := durationReading(text, field.Key(), v.Path.Key()); ok {
		return []reading{r}
	}
	if digits, isPercentage := strings.CutSuffix(text, "%"); isPercentage && want == values.Integer {
		if n, err := strconv.ParseFloat(digits, 64); err == nil {
			return []reading{{n: n}}
		}
	}
	return quantityReadings(text, field, v.Path)
}

// quantityReadings works a suffix out. That is a guess at the field's unit, as 1Gi may be wanted in
// megabytes, unless the field counts cores or says that it counts bytes.
func quantityReadings(text string, field, path values.Path) []reading {
	n, ok := exactAmount(text)
	if _, countsTime := timeUnit(field.Key(), path.Key()); countsTime || !ok {
		return nil
	}
	if strings.HasSuffix(text, "m") {
		return []reading{{n: n, certain: cpuKey.MatchString(path.String())}}
	}
	return []reading{{n: n, certain: bytesKey.MatchString(field.Key()) || bytesKey.MatchString(path.Key())}}
}

func decimalReadings(text string, want values.Type, keys string) []reading {
	// Without its quotes "0644" is octal. That is right for a mode, but would make user "0100" user 64.
	octal, err := strconv.ParseInt(text, 8, 64)
	mayBeOctal := err == nil && len(text) > 1 && text[0] == '0'
	if mayBeOctal && modeKey.MatchString(keys) {
		return []reading{{float64(octal), true, text}}
	}
	n, _ := strconv.ParseFloat(text, 64)
	return append([]reading{{n: n, certain: !mayBeOctal || n == float64(octal)}}, neighbours(n, want)...)
}

// neighbours returns the whole numbers on either side of a fraction, if one is wanted.
func neighbours(n float64, want values.Type) []reading {
	if want != values.Integer || isWhole(n) {
		return nil
	}
	return []reading{{n: math.Floor(n)}, {n: math.Ceil(n)}}
}

var (
	modeKey     = lazyregexp.New(`(?i)mode|umask|permission`)
	bytesKey    = lazyregexp.New(`(^|[_-])bytes$|[a-z]Bytes$`)
	cpuKey      = lazyregexp.New(`(?i)cpu|cores`)
	durationKey = lazyregexp.New(`(?i)timeout|interval|period|delay|duration|ttl|every|age$`)
	timeUnits   = []struct {
		key  *lazyregexp.Regexp
		unit time.Duration
	}{
		{lazyregexp.New(`(?i:milli(second)?s)$|(Ms|_ms)$`), time.Millisecond},
		{lazyregexp.New(`(?i)sec(ond)?s?$|seconds[A-Z]`), time.Second},
		{lazyregexp.New(`(?i)minutes$`), time.Minute},
		{lazyregexp.New(`(?i)hours$`), time.Hour},
	}
)

// durationReading counts a duration in the unit that the field or the key states, as timeoutSeconds does.
// Where neither does, seconds are a guess.
func durationReading(text, field, key string) (reading, bool) {
	duration, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		return reading{}, false
	}
	if unit, stated := timeUnit(field, key); stated {
		return reading{n: float64(duration) / float64(unit), certain: true}, true
	}
	mayBeThousandths := strings.HasSuffix(text, "m") && !durationKey.MatchString(key)
	return reading{n: duration.Seconds()}, !mayBeThousandths
}

// timeUnit returns the unit of the first of the keys that states one.
func timeUnit(keys ...string) (unit time.Duration, stated bool) {
	for _, key := range keys {
		for _, u := range timeUnits {
			if u.key.MatchString(key) {
				return u.unit, true
			}
		}
	}
	return 0, false
}

// addUnit suggests seconds for a bare number where the chart's default is a duration.
func addUnit(v instance.Value) []finding.Suggestion {
	def, _ := v.Default().(string)
	if _, err := time.ParseDuration(def); err != nil || !values.IsDecimal(v.AsTyped()) {
		return nil
	}
	s := set(v, v.AsTyped()+"s", finding.AddUnit, false)
	s.Title = "Write it in seconds"
	return []finding.Suggestion{s}
}

// OtherNumberKind suggests the same number by the other route: a values file for --set, and the reverse.
func OtherNumberKind(v instance.Value) []finding.Suggestion {
	var s finding.Suggestion
	switch n := v.Value.(type) {
	case int64:
		s = Change("Set it in values, where it is a decimal", values.SetTo(v.Path, float64(n)))
	case float64:
		if !isWhole(n) {
			return nil
		}
		s = Change("Set it as --set does, where it is an integer", values.SetTo(v.Path, int64(n)))
	default:
		return nil
	}
	s.Kind, s.SameValue = finding.OtherNumberKind, true
	return []finding.Suggestion{s}
}

var threeOctalDigits = lazyregexp.New(`^[1-7][0-7]{2}$`)

// OctalMode returns the mode that a number such as 755 would be with a leading zero.
func OctalMode(text string) (mode int64, ok bool) {
	if !threeOctalDigits.MatchString(text) {
		return 0, false
	}
	mode, _ = strconv.ParseInt(text, 8, 64)
	return mode, true
}

// ToOctal suggests a leading zero for a number that lands in a file mode.
func ToOctal(v instance.Value, field manifest.Field) []finding.Suggestion {
	mode, ok := OctalMode(v.AsTyped())
	if !ok {
		return nil
	}
	if about, _ := field.Describe(); !about.FileMode {
		return nil
	}
	change := values.Change{Op: values.Set, Path: v.Path, Value: Number(v, float64(mode)), Spelling: "0" + v.AsTyped()}
	s := Change("Add a leading zero", change)
	s.TitleWithValue, s.Kind = "Write "+change.Spelling, finding.ToOctal
	return []finding.Suggestion{s}
}
