package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Completion is a key or value that fits at the cursor.
type Completion struct {
	Label, Detail, Doc string
	Edit               Edit // plain text
	IsValue            bool
}

// Complete returns the completions at at.Start. Kubernetes' own fields take a
// render the first time; if ctx ends before that, the others are returned without them.
func (s *Snapshot) Complete(ctx context.Context, at Location) []Completion {
	if completions := s.completeInTemplate(at); len(completions) > 0 {
		return completions
	}
	links := innermostFirst(s.linksWithChildren(ctx, at.Path))
	for _, r := range links.Releases {
		cursor, ok := cursorIn(r, at)
		if !ok {
			continue
		}
		in := s.checked.Load(links, r, instance.AllowStale)
		if in.Chart == nil {
			continue
		}
		c := completer{in, s.checked.Tracer(), cursor, locate(at.Path, cursor.Word)}
		if cursor.InValue {
			return c.values(ctx)
		}
		return c.keys(ctx)
	}
	return nil
}

func cursorIn(r *release.Release, at Location) (yamldoc.Cursor, bool) {
	for _, layer := range r.Layers {
		if layer.Cursor == nil {
			continue
		}
		if cursor, ok := layer.Cursor(at.Path, at.Start); ok {
			return cursor, true
		}
	}
	return yamldoc.Cursor{}, false
}

type completer struct {
	*instance.Instance
	tracer *trace.Tracer
	cursor yamldoc.Cursor
	word   Location
}

func (c completer) keys(ctx context.Context) (completions []Completion) {
	parent := c.cursor.Parent
	commented, _ := c.Commented(parent).(values.Map)
	keys := slices.AppendSeq(c.Keys(parent), maps.Keys(commented))
	for _, part := range c.Chart.Parts[1:] {
		if part.Prefix.Parent().Equal(parent) {
			keys = append(keys, part.Prefix.Key())
		}
	}
	describe := c.tracer.Describer(ctx, c.Instance, parent, values.Map{})
	block, _ := describe(nil)
	keys = append(keys, block.Fields...)
	if parent.Key() == "limits" || parent.Key() == "requests" {
		if cpu, _ := describe(values.Keys("cpu")); cpu.Quantity {
			keys = append(keys, "cpu", "memory", "ephemeral-storage")
		}
	}
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if !slices.Contains(c.cursor.Siblings, key) {
			field, _ := describe(values.Keys(key))
			completions = append(completions, c.key(parent.Child(key), field))
		}
	}
	return completions
}

func (c completer) key(path values.Path, field kube.Field) Completion {
	about := c.About(path)
	if len(about.Types) == 0 {
		about.Types = field.Types
	}
	item := Completion{Label: path.Key(), Detail: typeText(about.Types), Doc: cmp.Or(about.Doc, field.Doc), Edit: Edit{c.word, yamldoc.Key(path.Key())}}
	if def, ok := c.Default(path); ok && !values.TypeOf(def).Collection() && !path.InList() {
		item.Detail = strings.TrimSpace(item.Detail + " = " + brief(c.Instance, path, def))
	}
	switch {
	case c.cursor.HasColon:
	case !c.cursor.InFlow && opensBlock(about.Types):
		item.Edit.Text += ":"
	default:
		item.Edit.Text += ": "
	}
	return item
}

// opensBlock reports whether a key takes only a map or list, which starts on the next line.
func opensBlock(types []values.Type) bool {
	isScalar := func(t values.Type) bool { return !t.Collection() && t != values.Null }
	return len(types) > 0 && !slices.ContainsFunc(types, isScalar)
}

func (c completer) values(ctx context.Context) (completions []Completion) {
	path := c.cursor.Parent
	if c.cursor.Key != "" {
		path = path.Child(c.cursor.Key)
	}
	about := c.About(path)
	choices := about.Choices
	if len(choices) == 0 && !slices.Contains(about.Types, values.Boolean) {
		field, _ := c.tracer.Describer(ctx, c.Instance, path, "")(nil)
		choices, about.Types = field.Choices, append(about.Types, field.Types...)
	}
	if slices.Contains(about.Types, values.Boolean) {
		choices = slices.Concat(choices, []any{true, false})
	}
	def, _ := c.Default(path)
	fitsOnLine := values.Truthy(def) && !strings.Contains(fmt.Sprint(def), "\n")
	if len(choices) == 0 && fitsOnLine && !c.IsSecret(path) {
		choices = []any{def}
	}
	for _, choice := range choices {
		if values.TypeOf(choice).Collection() {
			continue
		}
		item := Completion{Label: yamldoc.Scalar(choice), IsValue: true}
		if item.Edit = (Edit{c.word, item.Label}); values.Equal(choice, def) {
			item.Detail = "the default"
		}
		if !slices.Contains(completions, item) {
			completions = append(completions, item)
		}
	}
	return completions
}
