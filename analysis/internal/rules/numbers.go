package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// holder returns a field that the value reaches as the number n, and that is of the
// wanted sort. plausible rules fields out by their key, which is cheaper than describing them.
func (e *exam) holder(s site, n any, plausible func(key string) bool, wanted func(kube.Field) bool) (probe.Field, bool) {
	number, _ := values.Float(n)
	readers := sync.OnceValue(func() []string { return e.Index.Files(s.path) })
	var candidates []probe.Field
	for _, f := range e.Lab.Holders(number) {
		if !plausible(f.Path.Key()) || !slices.Contains(readers(), f.Object.File) {
			continue
		}
		if about, known := e.Lab.Describe(f); !known || !wanted(about) {
			continue
		}
		// The same number below the same keys, from a file that reads it, needs no further proof.
		if values.SharedSuffix(f.Path, s.path) >= 2 {
			return f, e.wins(s)
		}
		candidates = append(candidates, f)
	}
	if len(candidates) == 0 || !e.wins(s) {
		return probe.Field{}, false
	}
	for _, landing := range e.landings(site{&values.Node{Value: number}, s.layer, s.path}) {
		if slices.ContainsFunc(candidates, func(f probe.Field) bool { return f.Object.File == landing.Object.File && f.Path.Equal(landing.Path) }) {
			return landing, true
		}
	}
	return probe.Field{}, false
}

var looseWhole = regexp.MustCompile(`^(0|[1-9]\d{0,5})(\.0+)?$`)

// looseNumbers reports "3" and 3.0 in a field for whole numbers, which work only because of how the template prints them.
func (e *exam) looseNumbers() {
	for s := range e.effective() {
		_, quoted := s.Value.(string)
		if !quoted && !strings.Contains(s.Text, ".") || !looseWhole.MatchString(s.typed()) {
			continue
		}
		n, _ := strconv.ParseFloat(s.typed(), 64)
		if n == 0 && e.Uses(s.path)&(tmplindex.Defaulted|tmplindex.Tested) != 0 {
			continue // the quotes keep it from counting as unset
		}
		def, _ := e.Default(s.path)
		field, ok := e.holder(s, n, func(key string) bool {
			return values.TypeOf(def).Numeric() || strings.HasSuffix(strings.ToLower(key), "replicas")
		},
			func(about kube.Field) bool { return slices.Equal(about.Types, []values.Type{values.Integer}) })
		if types := e.Types(s.path); !ok || types != nil && !slices.ContainsFunc(types, values.Type.Numeric) {
			continue
		}
		f := Finding{Rule: looseNumber, Severity: Information, Related: e.readBy(s.path, field.Object.File), Proposals: []Proposal{e.setting(s, s.number(n), true)}}
		f.Message = fmt.Sprintf("%s is a string, and works only because the template prints it bare: %s is a whole number", e.show(s), fieldName(field))
		if !quoted {
			f.Message = fmt.Sprintf("%s works only because Helm drops its fraction: %s is a whole number", e.show(s), fieldName(field))
		}
		e.report(s, s.Range, f)
	}
}

var threeOctalDigits = regexp.MustCompile(`^[1-7][0-7]{2}$`)

// octalMode proposes a leading zero for a number in a file mode.
func (e *exam) octalMode(s site, field *probe.Field) []Proposal {
	if field == nil || !threeOctalDigits.MatchString(s.typed()) {
		return nil
	}
	if about, _ := e.Lab.Describe(*field); !about.FileMode {
		return nil
	}
	mode, _ := strconv.ParseInt(s.typed(), 8, 64)
	change := values.Change{Op: values.Set, Path: s.path, Value: s.number(float64(mode)), Spelling: "0" + s.typed()}
	return []Proposal{{Title: "Write " + change.Spelling, Changes: []values.Change{change}, rule: decimalMode, lead: "is decimal without a leading zero:"}}
}

// decimalModes reports a mode such as 440, which is valid as a decimal but then means -rw-rwx---.
func (e *exam) decimalModes() {
	for s := range e.effective() {
		n, isNumber := values.Float(s.Value)
		if !isNumber || !threeOctalDigits.MatchString(s.Text) {
			continue
		}
		if meant, _ := strconv.ParseInt(s.Text, 8, 64); !usualMode(meant) || usualMode(int64(n)) {
			continue
		}
		if field, ok := e.holder(s, n, func(string) bool { return true }, func(about kube.Field) bool { return about.FileMode }); ok {
			e.report(s, s.Range, Finding{
				Rule: decimalMode, Severity: Warning, Related: e.readBy(s.path, field.Object.File), Proposals: e.octalMode(s, &field),
				Message: fmt.Sprintf("%s is decimal without a leading zero: it deploys the mode %#o in %s", s.Text, int64(n), fieldName(field)),
			})
		}
	}
}

// usualMode reports whether all who have any right may read, agree on executing, and have no more rights than the owner.
func usualMode(mode int64) bool {
	const read, execute = 4, 1
	owner, group, others := mode>>6&7, mode>>3&7, mode&7
	for _, rights := range []int64{owner, group, others} {
		if rights != 0 && (rights&read == 0 || rights&execute != owner&execute) {
			return false
		}
	}
	return owner != 0 && group&^owner == 0 && others&^group == 0
}
