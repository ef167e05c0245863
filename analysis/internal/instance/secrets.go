package instance

import (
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
)

func namesSecret(key string) bool {
	return secretName.MatchString(key) && !secretReference.MatchString(key)
}

// IsSecret reports whether the value at path must not be repeated: by its
// layer, by its name, or because a template puts it into a Secret.
func (in *Instance) IsSecret(path values.Path) bool {
	for _, layer := range in.Release.Layers {
		if layer.Sensitive && layer.Root.Find(path) != nil {
			return true
		}
	}
	if in.hasSecretName(path) {
		return true
	}
	return in.Chart != nil && slices.ContainsFunc(in.Index().Reads(path), in.fillsSecret)
}

func (in *Instance) hasSecretName(path values.Path) bool {
	if namesSecret(path.Key()) {
		return true
	}
	// Any key of such a block may hold one, unless it is a switch or number of the chart's own:
	//
	//	credentials:
	//	  github: ghp_...
	//	  create: true
	if len(path) > 1 && namesSecret(path.Parent().Key()) {
		def, _ := in.Default(path)
		if t := values.TypeOf(def); t != values.Boolean && !t.Numeric() {
			return true
		}
	}
	// An environment variable has its name beside it:
	//
	//	- name: DB_PASSWORD
	//	  value: ...
	name, _ := values.Get(in.Values, path.Parent().Child("name"))
	text, _ := name.(string)
	return path.Key() == "value" && namesSecret(text)
}

func (in *Instance) fillsSecret(read tmplindex.Read) bool {
	takesWholeChart := slices.ContainsFunc(in.Chart.Parts, func(p *charts.Part) bool { return p.Prefix.Equal(read.Path) })
	if takesWholeChart {
		return false // a dump of all values says nothing about this one
	}
	const written = tmplindex.Printed | tmplindex.Encoded | tmplindex.Templated
	return slices.Contains(read.Pipeline, "b64enc") || (read.InSecret && read.Use&written != 0)
}

// Masked returns the value at path with its secrets hidden.
func (in *Instance) Masked(path values.Path, v any) any {
	switch v := v.(type) {
	case values.Map:
		masked := make(values.Map, len(v))
		for key, item := range v {
			masked[key] = in.Masked(path.Child(key), item)
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = in.Masked(path.Child(i), item)
		}
		return masked
	}
	if values.Truthy(v) && v != true && in.IsSecret(path) {
		return Hidden
	}
	return v
}

// minSecret is the length below which hiding every occurrence of a text would garble more than it protects.
const minSecret = 4

// Scrub hides the user's secrets in text that a chart wrote.
func (in *Instance) Scrub(text string) string {
	if len(text) < minSecret {
		return text
	}
	var secrets []string
	for _, layer := range in.Release.Layers {
		for node := range layer.Root.All() {
			if forms := formsIn(text, node); len(forms) > 0 && in.IsSecret(node.Path()) {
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

// formsIn returns the forms of a string or number that occur in text: its lines, its spelling and its base64.
func formsIn(text string, node *values.Node) []string {
	if t := values.TypeOf(node.Value); t != values.String && !t.Numeric() {
		return nil
	}
	plain := fmt.Sprint(node.Value)
	if len(plain) < minSecret {
		return nil
	}
	forms := append(strings.Split(plain, "\n"), node.Text, base64.StdEncoding.EncodeToString([]byte(plain)))
	return slices.DeleteFunc(forms, func(form string) bool { return len(form) < minSecret || !strings.Contains(text, form) })
}

var keyOnLine = regexp.MustCompile(`([\w.-]+)["']?\s*(=|:\s*[^\s#]|,\s*"?value)`)

// LineNamesSecret reports whether a line gives a value to a key that is named like a secret.
// It goes by the text alone, as the line may be broken, or hold several layers.
func LineNamesSecret(text []byte, offset int) bool {
	line := source.LineAt(text, offset)
	keys := keyOnLine.FindAllSubmatch(text[line.Start:line.End], -1)
	return slices.ContainsFunc(keys, func(match [][]byte) bool { return namesSecret(string(match[1])) })
}
