package server

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/markdown"
)

// maxListItems bounds each list of a hover, which must fit on a screen.
const maxListItems = 4

// childrenTimeout is how long a hover waits for the releases that the workspace's apps of apps render.
const childrenTimeout = time.Second

func (s *session) hover(ctx context.Context, t target, p *protocol.HoverParams) (any, error) {
	at := t.at(p.Position)
	if nearby, isScanning := t.nearby(ctx); isScanning {
		return s.hoverOf(t, at, hoverText{value: nearby.Explain(at.Start), provisional: true}), nil
	}
	search, endSearch := context.WithTimeout(ctx, childrenTimeout)
	defer endSearch()
	t = s.followingAt(search, t, p.Position)
	value, err := t.snapshot.Explain(search, at, "", false)
	provisional := search.Err() != nil
	if value == nil && provisional { // Only a child can know the key.
		value, err = t.snapshot.Explain(ctx, at, "", false)
		provisional = false
	}
	if value == nil || err != nil {
		return nil, err
	}
	// The landings, which are the Kubernetes fields that the value reaches, need a render.
	// If it takes too long, the hover goes without them.
	ctx, cancel := s.withLookupTimeout(ctx, t)
	defer cancel()
	withLandings, err := startTask(t, "landings", value.Start, func(ctx context.Context) (*analysis.Value, error) {
		return t.snapshot.Explain(ctx, at, "", true)
	}).wait(ctx)
	if withLandings != nil {
		value, provisional = withLandings, false
	}
	return s.hoverOf(t, at, hoverText{value: value, pending: interrupted(err), provisional: provisional}), nil
}

// hoverOf returns nil for a text without a value.
func (s *session) hoverOf(t target, at analysis.Location, h hoverText) any {
	value := h.value
	if value == nil {
		return nil
	}
	h.Format, h.converter = s.client.hover, s.converter(t)
	hover := protocol.Hover{Contents: markup(h.Format, h.String())}
	if value.Path == t.path && value.Start <= at.Start && at.Start <= value.End {
		hover.Range = new(t.text.Range(value.Start, value.End))
	}
	return hover
}

// A hoverText formats what is known about a value for a hover.
type hoverText struct {
	markdown.Format
	converter *converter
	value     *analysis.Value
	pending   bool // the render that finds the landings has not finished
	// provisional reports that the workspace may yet show the value to belong to another release.
	provisional bool
}

func (h hoverText) String() string {
	v := h.value
	return joinNonEmpty("\n\n", h.heading(), h.Text(v.Meaning), h.Prose(v.Doc), h.choices(), h.otherKeys(), h.layers(), h.landings(), h.fieldDoc(), h.caveat())
}

func (h hoverText) caveat() string {
	if h.provisional {
		return "The workspace is still being read. Hover again for the full answer."
	}
	return ""
}

func (h hoverText) heading() string {
	heading := joinNonEmpty(": ", h.Strong(h.Code(h.value.Key)), h.Text(h.value.Type))
	switch defaultValue := strings.TrimSpace(h.value.Default); {
	case defaultValue == "":
		return heading
	case strings.Contains(defaultValue, "\n"):
		return heading + ", default:\n" + h.Block("yaml", defaultValue)
	default:
		return heading + ", default " + h.Code(defaultValue)
	}
}

func (h hoverText) choices() string {
	if len(h.value.Choices) == 0 {
		return ""
	}
	choices := make([]string, len(h.value.Choices))
	for i, choice := range h.value.Choices {
		choices[i] = h.Code(choice)
	}
	return "One of " + strings.Join(choices, ", ")
}

func (h hoverText) otherKeys() string {
	var items []string
	for _, key := range h.value.OtherKeys {
		items = append(items, h.Code(key))
	}
	return h.list("Also stands for", items)
}

// landings lists the fields that the value reaches or, if none is known, the templates that read it.
func (h hoverText) landings() string {
	var items []string
	for _, l := range h.value.Landings {
		item := joinNonEmpty(" ", h.Text(l.Object), h.Code(l.Field))
		if link := h.templateLink(l.Template); link != "" {
			item += " (" + link + ")"
		}
		items = append(items, joinNonEmpty(", ", item, h.Text(l.When)))
	}
	if len(items) > 0 {
		return h.list("Lands in", items)
	}
	for _, read := range h.value.Reads {
		if link := h.templateLink(read); link != "" && !slices.Contains(items, link) {
			items = append(items, link)
		}
	}
	if h.pending && !h.provisional && len(items) > 0 {
		return h.list("Read by", items) + "\n\nHover again to see where it lands."
	}
	return h.list("Read by", items)
}

// fieldDoc returns the documentation of the first field that has any, as the others are mostly the same field in another object.
func (h hoverText) fieldDoc() string {
	for _, l := range h.value.Landings {
		paragraph, _, _ := strings.Cut(l.Doc, "\n\n")
		if paragraph == "" || l.Doc == h.value.Doc || isDataEntry(l.Field) {
			continue
		}
		if len(h.value.Landings) == 1 {
			return h.Text(paragraph)
		}
		return h.Code(l.Field) + ": " + h.Text(paragraph)
	}
	return ""
}

// isDataEntry reports whether a field, such as data.password, is an entry of a Secret or ConfigMap.
// Kubernetes documents only the whole map, which says nothing about one entry.
func isDataEntry(field string) bool {
	top, _, _ := strings.Cut(field, ".")
	return top == "data" || top == "stringData"
}

// layers lists the layers that set the value, from the highest precedence to the lowest.
func (h hoverText) layers() string {
	layers := h.value.Layers
	switch {
	case len(layers) < 2:
		return ""
	case len(layers) == 2 && h.value.Default != "" && layers[1].Path == h.value.Path:
		// This file overrides only the default. The heading and the hovered line show both values already.
		return h.Strong("Set by") + " " + h.layer(layers[1]) + ", over " + h.layer(layers[0])
	}
	var items []string
	for _, l := range slices.Backward(layers) {
		item := joinNonEmpty(": ", h.layer(l), h.Code(shorten(l.Value)))
		if l.Wins {
			item += " (wins)"
		}
		items = append(items, item)
	}
	return h.list("Set by", items)
}

func (h hoverText) layer(l analysis.Setting) string {
	address, _ := h.address(l.Location)
	return h.Link(l.Layer, address)
}

func (h hoverText) list(title string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	if len(items) == 1 {
		return h.Strong(title) + " " + items[0]
	}
	if more := len(items) - maxListItems; more > 1 {
		items = append(items[:maxListItems:maxListItems], fmt.Sprintf("and %d more", more))
	}
	return h.Strong(title) + "\n- " + strings.Join(items, "\n- ")
}

// templateLink returns a link to a line of a template, such as deployment.yaml:20.
func (h hoverText) templateLink(l analysis.Location) string {
	address, line := h.address(l)
	if address == "" {
		return ""
	}
	name := filepath.ToSlash(l.Path)
	if i := strings.LastIndex(name, "/templates/"); i >= 0 {
		name = name[i+len("/templates/"):]
	} else {
		name = path.Base(name)
	}
	return h.Link(fmt.Sprintf("%s:%d", name, line), address)
}

func (h hoverText) address(l analysis.Location) (address string, line uint32) {
	location, ok := h.converter.location(l)
	if !ok {
		return "", 0
	}
	line = location.Range.Start.Line + 1
	return fmt.Sprintf("%s#L%d", location.URI, line), line
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(s, "\n")
	return line
}

// shorten cuts a value down to a part of one line.
func shorten(value string) string {
	const maxLength = 60
	value = strings.TrimSpace(value)
	line := []rune(firstLine(value))
	if short := string(line[:min(len(line), maxLength)]); short != value {
		return short + " …"
	}
	return value
}
