package completion

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/kubeversion"
	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// values lists what may follow a colon, or stand in brackets.
func (r Request) values(ctx context.Context) []Item {
	path := r.Cursor.Parent
	if r.Cursor.Key != "" {
		path = path.Child(r.Cursor.Key)
	}
	items := r.scalars(ctx, path)
	if len(items) > 0 || r.Cursor.Key == "" || !r.mayBeList(path) {
		return items
	}
	return enclosed("[", r.scalars(ctx, path.Child(0)), "]")
}

// listItems lists the items of a block list, where a key might start as well: after a dash, or on the line below the list's key.
func (r Request) listItems(ctx context.Context) []Item {
	path := r.Cursor.Parent
	switch {
	case len(path) == 0, r.Cursor.HasColon, r.Cursor.InFlow, len(r.Cursor.Siblings) > 0:
		return nil
	case values.IsIndex(path[len(path)-1]):
		return r.scalars(ctx, path)
	case r.mayBeList(path):
		return enclosed("- ", r.scalars(ctx, path.Child(0)), "")
	}
	return nil
}

func (r Request) mayBeList(path values.Path) bool {
	types := r.About(path).Types
	return len(types) == 0 || slices.Contains(types, values.Array)
}

func enclosed(before string, items []Item, after string) []Item {
	for i := range items {
		items[i].Text = before + items[i].Text + after
	}
	return items
}

// scalars lists the choices for path, but for those that its list already has.
func (r Request) scalars(ctx context.Context, path values.Path) (items []Item) {
	def, _ := r.Default(path)
	choices, field := r.choices(ctx, path, def)
	taken := r.otherItems(path)
	for _, choice := range choices {
		isSame := func(other any) bool { return values.Equal(choice, other) }
		if values.TypeOf(choice).Collection() || slices.ContainsFunc(taken, isSame) {
			continue
		}
		taken = append(taken, choice)
		item := Item{Label: yamldoc.Scalar(choice)}
		if item.Text = item.Label; r.Cursor.InFlow && strings.ContainsAny(item.Label, ",[]{}") && item.Label == choice {
			item.Text = "'" + strings.ReplaceAll(item.Label, "'", "''") + "'"
		}
		if since := field.Since[item.Label]; since != 0 {
			item.Note = "since Kubernetes " + since.String()
		}
		if isSame(def) {
			item.Note = "the default"
		}
		items = append(items, item)
	}
	return items
}

// otherItems returns the items that are written beside the one at path.
func (r Request) otherItems(path values.Path) []any {
	if len(path) == 0 || !values.IsIndex(path[len(path)-1]) {
		return nil
	}
	list, ok := r.Origin(path.Parent())
	if !ok || list.File != r.File {
		return nil
	}
	var others []any
	for _, item := range list.Children {
		if item.Step != path[len(path)-1] {
			others = append(others, item.Value)
		}
	}
	return others
}

// choices returns all that is known to fit at path, and the field that it lands in if that was looked for.
func (r Request) choices(ctx context.Context, path values.Path, def any) (choices []any, field kube.Field) {
	about := r.About(path)
	if choices = about.Choices; len(choices) == 0 {
		if !slices.Contains(about.Types, values.Boolean) {
			field, _ = r.describer(ctx, path, "")(nil)
		}
		choices = slices.Concat(r.fieldChoices(field), r.chartChoices(path))
		if fitsOnLine := values.Truthy(def) && !strings.Contains(fmt.Sprint(def), "\n"); fitsOnLine && def != true && !r.IsSecret(path) {
			choices = append(choices, def)
		}
	}
	if slices.Contains(about.Types, values.Boolean) || slices.Contains(field.Types, values.Boolean) {
		choices = slices.Concat(choices, []any{true, false})
	}
	return choices, field
}

// fieldChoices lists the constants of a field that the release's cluster knows.
func (r Request) fieldChoices(field kube.Field) []any {
	cluster, err := kubeversion.Parse(r.Target.KubeVersion)
	if err != nil {
		cluster = kubeversion.Newest // nothing says which one it runs
	}
	return slices.DeleteFunc(slices.Concat(field.Choices, field.WellKnown), func(choice any) bool {
		word, _ := choice.(string)
		return field.Since[word] > cluster
	})
}

// chartChoices lists the words that the chart's schema and templates have for path.
func (r Request) chartChoices(path values.Path) (choices []any) {
	for _, entry := range r.SchemaEntries(path) {
		choices = append(choices, entry.Constants...)
	}
	words := r.Index().Choices(path)
	for _, table := range r.Index().LookedUpIn(path) {
		if !slices.Contains(table, tmplindex.Any) {
			words = append(words, keysOf(r.Effective(table))...)
		}
	}
	for _, word := range words {
		choices = append(choices, word)
	}
	if r.IsSecret(path) {
		return choices
	}
	for _, read := range r.OwnReads(path) {
		if word, _ := read.Fallback.(string); word != "" {
			choices = append(choices, word)
		}
	}
	return choices
}
