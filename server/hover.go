package server

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/markdown"
)

// mostListed bounds each list of a hover, which must fit on a screen.
const mostListed = 4

func (s *session) hover(ctx context.Context, t target, p *protocol.HoverParams) (any, error) {
	at := t.at(p.Position)
	value, err := t.snapshot.Explain(ctx, at, "", false)
	if value == nil || err != nil {
		return nil, err
	}
	ctx, cancel := s.patience(ctx, t)
	defer cancel()
	landed, err := start(t, "landings", value.Start, func(ctx context.Context) (*analysis.Value, error) {
		return t.snapshot.Explain(ctx, at, "", true)
	}).wait(ctx)
	if landed != nil {
		value = landed
	}
	c := card{Format: s.client.hover, converter: s.converter(t), value: value, pending: interrupted(err)}
	hover := protocol.Hover{Contents: markup(c.Format, c.String())}
	if value.Path == t.path && value.Start <= at.Start && at.Start <= value.End {
		hover.Range = new(t.text.Range(value.Start, value.End))
	}
	return hover, nil
}

// A card is the text of a hover.
type card struct {
	markdown.Format
	converter *converter
	value     *analysis.Value
	pending   bool // the landings are still being looked for
}

func (c card) String() string {
	v := c.value
	return join("\n\n", c.heading(), c.Text(v.Meaning), c.Prose(v.Doc), c.choices(), c.layers(), c.landings(), c.fieldDoc())
}

func (c card) heading() string {
	heading := join(": ", c.Strong(c.Code(c.value.Key)), c.Text(c.value.Type))
	switch fallback := strings.TrimSpace(c.value.Default); {
	case fallback == "":
		return heading
	case strings.Contains(fallback, "\n"):
		return heading + ", default:\n" + c.Block("yaml", fallback)
	default:
		return heading + ", default " + c.Code(fallback)
	}
}

func (c card) choices() string {
	if len(c.value.Choices) == 0 {
		return ""
	}
	choices := make([]string, len(c.value.Choices))
	for i, choice := range c.value.Choices {
		choices[i] = c.Code(choice)
	}
	return "One of " + strings.Join(choices, ", ")
}

// landings says where the value ends up, or failing that, what reads it.
func (c card) landings() string {
	var items []string
	for _, l := range c.value.Landings {
		item := join(" ", c.Text(l.Object), c.Code(l.Field))
		if place := c.place(l.Template); place != "" {
			item += " (" + place + ")"
		}
		items = append(items, join(", ", item, c.Text(l.When)))
	}
	if len(items) > 0 {
		return c.list("Lands in", items)
	}
	for _, read := range c.value.Reads {
		if place := c.place(read); place != "" && !slices.Contains(items, place) {
			items = append(items, place)
		}
	}
	if c.pending && len(items) > 0 {
		return c.list("Read by", items) + "\n\nHover again to see where it lands."
	}
	return c.list("Read by", items)
}

// fieldDoc returns the documentation of the first field that has any, as the others are mostly the same field in another object.
func (c card) fieldDoc() string {
	for _, l := range c.value.Landings {
		paragraph, _, _ := strings.Cut(l.Doc, "\n\n")
		// What Kubernetes says of the data of a Secret or ConfigMap is no help with one entry.
		switch top, _, _ := strings.Cut(l.Field, "."); {
		case paragraph == "" || l.Doc == c.value.Doc || top == "data" || top == "stringData":
		case len(c.value.Landings) == 1:
			return c.Text(paragraph)
		default:
			return c.Code(l.Field) + ": " + c.Text(paragraph)
		}
	}
	return ""
}

// layers lists who sets the value, the strongest first.
func (c card) layers() string {
	layers := c.value.Layers
	switch {
	case len(layers) < 2:
		return ""
	case len(layers) == 2 && c.value.Default != "" && layers[1].Path == c.value.Path:
		// The user can see both values already.
		return c.Strong("Set by") + " " + c.layer(layers[1]) + ", over " + c.layer(layers[0])
	}
	var items []string
	for _, l := range slices.Backward(layers) {
		item := join(": ", c.layer(l), c.Code(shorten(l.Value)))
		if l.Wins {
			item += " (wins)"
		}
		items = append(items, item)
	}
	return c.list("Set by", items)
}

func (c card) layer(l analysis.Setting) string {
	address, _ := c.address(l.Location)
	return c.Link(l.Layer, address)
}

func (c card) list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	if len(items) == 1 {
		return c.Strong(title) + " " + items[0]
	}
	if more := len(items) - mostListed; more > 1 {
		items = append(items[:mostListed:mostListed], fmt.Sprintf("and %d more", more))
	}
	return c.Strong(title) + "\n- " + strings.Join(items, "\n- ")
}

// place names a line of a template, as a link.
func (c card) place(l analysis.Location) string {
	address, line := c.address(l)
	if address == "" {
		return ""
	}
	name := filepath.ToSlash(l.Path)
	if i := strings.LastIndex(name, "/templates/"); i >= 0 {
		name = name[i+len("/templates/"):]
	} else {
		name = path.Base(name)
	}
	return c.Link(fmt.Sprintf("%s:%d", name, line), address)
}

func (c card) address(l analysis.Location) (address string, line uint32) {
	location, ok := c.converter.location(l)
	if !ok {
		return "", 0
	}
	line = location.Range.Start.Line + 1
	return fmt.Sprintf("%s#L%d", location.URI, line), line
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// shorten cuts a value down to a part of one line.
func shorten(value string) string {
	const most = 60
	value = strings.TrimSpace(value)
	line := []rune(firstLine(value))
	if short := string(line[:min(len(line), most)]); short != value {
		return short + " …"
	}
	return value
}
