package cluster

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/resource"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// rewriter returns what gives a scalar of a map a new text.
func rewriter(o resource.Object) func(string) (source.Edits, error) {
	return func(text string) (source.Edits, error) {
		return o.Edits(o.Node.Parent, values.SetTo(At(o.Node.Step), text))
	}
}

// editor returns the layer's editor. A value that is all of a variable changes where that is defined, or else in
// its default. Writing anything else over a variable would cut the release off from it.
func (s *substituter) editor(edit release.Editor) release.Editor {
	return func(changes ...values.Change) (source.Edits, error) {
		if !slices.ContainsFunc(changes, s.losesVariable) {
			return edit(changes...)
		}
		c := changes[0]
		sole, isSole := s.sole[s.layer.Root.Find(c.Path)]
		text, isScalar := variableText(c.Value)
		setsOneScalar := len(changes) == 1 && c.Op == values.Set && isScalar
		if !setsOneScalar || !isSole {
			return nil, release.ErrNotEditable
		}
		m := soleVariable.FindStringSubmatch(sole.expression)
		name, fallback := m[1], m[2]
		switch {
		case sole.rewrite != nil && s.onlyValuesRead(name, sole.at):
			return sole.rewrite(text)
		case sole.at.File == "" && fallback != "" && !strings.ContainsAny(text, "{}$"):
			operator := fallback[:strings.IndexAny(fallback, "=-")+1]
			return edit(values.SetTo(c.Path, "${"+name+operator+text+"}"))
		}
		return nil, release.ErrNotEditable
	}
}

func (s *substituter) losesVariable(c values.Change) bool {
	overwritten := c.Path
	if c.Op == values.Move {
		overwritten = c.To
	}
	return slices.ContainsFunc(s.replaced, overwritten.Overlaps)
}

// variableText returns the text that gives a value once Flux has put it into YAML. The string 80 needs quotes of its own.
func variableText(value any) (text string, isScalar bool) {
	if text, isString := value.(string); isString {
		if read, err := yamldoc.ReadPlain(text); err == nil && read == value {
			return text, true
		}
	}
	encoded, err := json.Marshal(value)
	return string(encoded), err == nil && !values.TypeOf(value).Collection()
}

// onlyValuesRead reports whether each use of a variable, on every cluster, is a whole value of a HelmRelease.
// Only then does checking the file of the definition show all that a new text changes.
func (s Scope) onlyValuesRead(name string, definition source.Span) bool {
	if s.install == nil || s.install.deployments == nil || len(s.install.deployments.unfollowed) > 0 {
		return false
	}
	var paths []string
	for _, other := range s.install.deployments.summaries {
		for _, a := range other.cluster.applied {
			if !a.variables.defines(definition) {
				continue
			}
			if len(a.Gaps) > 0 || a.variables.defined[name].at != definition {
				return false
			}
			paths = append(paths, a.by.Files()...)
			for path := range a.Inputs {
				paths = append(paths, path)
			}
		}
	}
	use := regexp.MustCompile(`\$\{#?` + name + `\b`)
	return !slices.ContainsFunc(distinct(paths), func(path string) bool {
		text, _ := s.Read(path) // A folder has no uses.
		uses := len(use.FindAllIndex(text, -1))
		return uses > 0 && uses != s.countWholeValues(path, text, name)
	})
}

func (v *variables) defines(definition source.Span) bool {
	if v != nil {
		for _, defined := range v.defined {
			if defined.at == definition {
				return true
			}
		}
	}
	return false
}

// countWholeValues counts the values of the HelmReleases in a file that are a variable and nothing else.
func (s Scope) countWholeValues(path string, text []byte, name string) (count int) {
	for _, o := range FluxKinds.Objects(s.ParseManifest(path, text)) {
		if o.Kind != "HelmRelease" {
			continue
		}
		for n := range o.At("spec", "values").All() {
			isShared := n.Origin != nil || n.Aliased
			if m := soleVariable.FindStringSubmatch(n.Text); m != nil && m[1] == name && !isShared {
				count++
			}
		}
	}
	return count
}
