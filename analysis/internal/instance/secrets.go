package instance

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Hidden stands for a secret in text that is shown.
const Hidden = "(hidden)"

var (
	secretName = lazyregexp.New(`(?i)(passw(or)?d|passphrase|(^|[^a-z])pass|pwd|token|secret|credential|(api|access|private|secret|licen[cs]e|encryption|signing)[-_]?key(id)?)s?(\d*|[-_]?(value|hash|data|b64|base64))$`)
	// Keys such as existingSecret and imagePullSecrets hold the name of a Secret, not its content.
	secretReference = lazyregexp.New(`(?i)existing|pull[-_]?secret|automount|^(create|use|enable)`)
)

func namesSecret(key string) bool {
	return secretName.MatchString(key) && !secretReference.MatchString(key)
}

// IsSecret reports whether the value at path must not be repeated: by its
// layer, by its name, or because it goes into a Secret, there or through a YAML alias.
func (in *Instance) IsSecret(path values.Path) bool {
	return in.isSecretAt(path) || in.sharesSecretText(path)
}

// sharesSecretText reports a scalar whose text an alias makes a secret under another key.
func (in *Instance) sharesSecretText(path values.Path) bool {
	in.aliasedSecrets.Do(func() {
		in.aliasedSecrets.spans = map[source.Span]bool{}
		for v := range in.Written() {
			isAliasedText := v.Origin != nil && v.Type() == values.String
			if isAliasedText && (in.isSecretAt(v.Path) || in.isSecretAt(v.Origin.Path())) {
				in.aliasedSecrets.spans[v.Span()] = true
			}
		}
	})
	if len(in.aliasedSecrets.spans) == 0 {
		return false
	}
	v, written := in.Origin(path)
	return written && in.aliasedSecrets.spans[v.Span()]
}

func (in *Instance) isSecretAt(path values.Path) bool {
	return in.isStatedSecret(path) || in.hasSecretName(path) || len(in.secretReads(path)) > 0
}

// Secrecy says how sure it is that a value is secret.
type Secrecy uint8

// The degrees of secrecy.
const (
	NotSecret Secrecy = iota
	// MayFillSecret is a value that some branch of a template puts into a Secret.
	MayFillSecret
	// MaybeSecret is a value that may as well be a name: that of a Secret, or one that a Secret holds.
	MaybeSecret
	SurelySecret
)

// SecrecyOf is like [Instance.IsSecret] for a render, in which only some templates make a Secret.
func (in *Instance) SecrecyOf(path values.Path, makesSecret func(template string) bool) Secrecy {
	isRendered := func(read tmplindex.Read) bool { return slices.ContainsFunc(read.Roots, makesSecret) }
	switch {
	case in.isStatedSecret(path), namesSecret(path.Key()) && !objectOrContent.MatchString(path.Key()):
		return SurelySecret
	case in.hasSecretName(path), in.sharesSecretText(path):
		return MaybeSecret
	case slices.ContainsFunc(in.secretReads(path), isRendered):
		return MayFillSecret
	}
	return NotSecret
}

// objectOrContent matches a key such as tlsSecret or clientSecret, which holds either a Secret's name or its content.
var objectOrContent = lazyregexp.New(`(?i)(secret|credential)s?$`)

// isStatedSecret reports a value that its deploy tool holds secret, or that is written as a Secret's data.
func (in *Instance) isStatedSecret(path values.Path) bool {
	for _, layer := range in.Release.Layers {
		n := layer.Root.Find(path)
		if n == nil {
			continue
		}
		if layer.Sensitive || n.Sensitive || slices.ContainsFunc(n.PrintedKeys, namesSecret) {
			return true
		}
	}
	return in.isInWrittenSecret(path)
}

func (in *Instance) secretReads(path values.Path) (reads []tmplindex.Read) {
	if in.Chart == nil {
		return nil
	}
	for _, read := range in.Index().Reads(path) {
		if in.fillsSecret(read) {
			reads = append(reads, read)
		}
	}
	return reads
}

// textAt returns the string that the layers, or else the defaults, have at path.
func (in *Instance) textAt(path values.Path) string {
	value, isSet := values.Get(in.Values, path)
	if !isSet && in.Chart != nil {
		value, _ = values.Get(in.Defaults.All, path)
	}
	text, _ := value.(string)
	return text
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
	return path.Key() == "value" && namesSecret(in.textAt(path.Parent().Child("name")))
}

var secretKind = lazyregexp.New(`(?m)^\s*kind:\s*["']?Secret["']?\s*$`)

// isInWrittenSecret reports the data of a Secret that stands in the values, and a text that holds a whole Secret:
//
//	extraObjects:
//	  - kind: Secret
//	    stringData: {login: ...}
func (in *Instance) isInWrittenSecret(path values.Path) bool {
	for n, step := range path {
		if step != "data" && step != "stringData" {
			continue
		}
		if in.textAt(path[:n].Child("kind")) == "Secret" {
			return true
		}
	}
	return HoldsSecretObject(in.textAt(path))
}

// HoldsSecretObject reports whether a text holds the YAML of a Secret.
func HoldsSecretObject(text string) bool { return secretKind.MatchString(text) }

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
	if in.Hides(path, v) {
		return Hidden
	}
	return v
}

// Hides reports whether the value at path is a secret scalar. A switch, an empty value and an unknown one give nothing away.
func (in *Instance) Hides(path values.Path, value any) bool {
	t := values.TypeOf(value)
	isTextOrNumber := t == values.String || t.Numeric()
	return isTextOrNumber && values.Truthy(value) && in.IsSecret(path)
}

var keyOnLine = lazyregexp.New(`([\w.-]+)["']?\s*(=|:\s*[^\s#]|,\s*"?value)`)

// LineNamesSecret reports whether a line gives a value to a key that is named like a secret.
// It goes by the text alone, as the line may be broken, or hold several layers.
func LineNamesSecret(text []byte, offset int) bool {
	line := source.LineAt(text, offset)
	keys := keyOnLine.FindAllSubmatch(text[line.Start:line.End], -1)
	return slices.ContainsFunc(keys, func(match [][]byte) bool { return namesSecret(string(match[1])) })
}
