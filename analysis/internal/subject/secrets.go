package subject

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Hidden stands for a secret in text that is shown.
const Hidden = "(hidden)"

var (
	secretName = regexp.MustCompile(`(?i)(passw(or)?d|passphrase|(^|[^a-z])pass|pwd|token|secret|credential|(api|access|private|secret|licen[cs]e|encryption|signing)[-_]?key(id)?)s?(\d*|[-_]?(value|hash|data|b64|base64))$`)
	// Keys such as existingSecret and imagePullSecrets hold the name of a Secret, not its content.
	secretReference = regexp.MustCompile(`(?i)existing|pull[-_]?secret|automount|^(create|use|enable)`)
	secretData      = regexp.MustCompile(`(?m)^kind: Secret\b(?s:.*)^(stringD|d)ata:`)
)

func namesSecret(key string) bool {
	return secretName.MatchString(key) && !secretReference.MatchString(key)
}

// Sensitive reports whether the value at path must not be repeated: by its
// layer, by its name, or because a template puts it into a Secret.
func (s *Subject) Sensitive(path values.Path) bool {
	for _, layer := range s.Release.Layers {
		if layer.Sensitive && layer.Root.Find(path) != nil {
			return true
		}
	}
	for n := range path {
		// Below "secrets" or "credentials" any key may hold one, but not below a "token" block of settings.
		if key := path[:n+1].Key(); namesSecret(key) && (n+2 >= len(path) && !s.declaresSetting(path, n) || n+1 == len(path)) {
			return true
		}
	}
	name, _ := values.Get(s.Values, path.Parent().Child("name"))
	if text, _ := name.(string); path.Key() == "value" && namesSecret(text) {
		return true
	}
	return s.Index != nil && slices.ContainsFunc(s.Index.Reads(path), s.fillsSecret)
}

// declaresSetting reports whether path, one step below step n, is a switch or number of the chart's own.
func (s *Subject) declaresSetting(path values.Path, n int) bool {
	def, _ := s.Default(path)
	t := values.TypeOf(def)
	return n+2 == len(path) && (t == values.Boolean || t.Numeric())
}

func (s *Subject) fillsSecret(read tmplindex.Read) bool {
	if len(read.Path) == 0 || slices.ContainsFunc(s.Chart.Parts, func(p *charts.Part) bool { return p.Prefix.Equal(read.Path) }) {
		return false // a dump of all values says nothing about this one
	}
	if slices.Contains(read.Pipeline, "b64enc") {
		return true
	}
	if read.Use&(tmplindex.Printed|tmplindex.Encoded|tmplindex.Templated) == 0 {
		return false
	}
	_, text, _ := s.Chart.File(read.Site.File)
	before := text[:min(read.Site.Start, len(text))]
	before = before[max(bytes.LastIndex(before, []byte("\nkind:")), 0):]
	return bytes.Contains(before, []byte("kind: Secret")) && secretData.Match(before)
}

// minSecret is the length below which hiding every occurrence of a text would garble more than it protects.
const minSecret = 4

// Scrub hides the user's secrets in text that a chart wrote.
func (s *Subject) Scrub(text string) string {
	if len(text) < minSecret {
		return text
	}
	var secrets []string
	for _, layer := range s.Release.Layers {
		for node := range layer.Root.All() {
			if t := values.TypeOf(node.Value); t != values.String && !t.Numeric() {
				continue
			}
			plain := fmt.Sprint(node.Value)
			forms := append(strings.Split(plain, "\n"), node.Text, base64.StdEncoding.EncodeToString([]byte(plain)))
			forms = slices.DeleteFunc(forms, func(form string) bool { return len(form) < minSecret || !strings.Contains(text, form) })
			if len(plain) >= minSecret && len(forms) > 0 && s.Sensitive(node.Path()) {
				secrets = append(secrets, forms...)
			}
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, Hidden)
	}
	return text
}

var keyOnLine = regexp.MustCompile(`([\w.-]+)["']?\s*(=|:\s*[^\s#]|,\s*"?value)`)

// MayShowSecret reports whether a line gives any key that is named like a secret a value.
// It goes by the text alone, as the line may be broken, or hold several layers.
func MayShowSecret(text []byte, offset int) bool {
	line := source.LineAt(text, offset)
	return slices.ContainsFunc(keyOnLine.FindAllSubmatch(text[line.Start:line.End], -1), func(m [][]byte) bool { return namesSecret(string(m[1])) })
}
