// Package completion lists the keys and values that fit at a cursor, likeliest first.
//
// keys.go finds the keys, rank.go orders them by what evidence.go and reads.go count,
// deprecated.go tells the deprecated ones, and choices.go finds the values. objects.go describes
// the whole Kubernetes objects that values may hold.
package completion

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/trace"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Request is a cursor in a layer of an instance that has a chart.
type Request struct {
	*instance.Instance
	Tracer *trace.Tracer
	File   string
	Cursor yamldoc.Cursor
	// Also lists the map at the cursor in the values of the file's other releases, such as the app of apps that passes it on.
	Also []Place
}

// Place is a map in the values of a chart.
type Place struct {
	Chart release.ChartRef
	Path  values.Path
}

// Item is a key or a value.
type Item struct {
	Label string
	Text  string      // replaces the word at the cursor
	Path  values.Path // of a key; nil for a value
	Types []values.Type
	Note  string // such as "required" or "the default"
	Doc   string

	Deprecated bool
}

// List returns what fits at the cursor. It is provisional while the workspace's other files are still being read.
func (r Request) List(ctx context.Context) (items []Item, provisional bool) {
	if r.Cursor.InValue {
		items = r.values(ctx)
	} else {
		workspace := r.WorkspaceKeys(ctx)
		items, provisional = slices.Concat(r.listItems(ctx), r.keys(ctx, workspace)), workspace == nil
	}
	if r.touchesIndicator() {
		items = enclosed(" ", items, "")
	}
	return items, provisional
}

// touchesIndicator reports that the space after a dash or colon is yet to be typed.
func (r Request) touchesIndicator() bool {
	text, _ := r.Files.Read(r.File)
	at := r.Cursor.Word.Start
	if at <= 0 || at > len(text) {
		return false
	}
	return text[at-1] == '-' || text[at-1] == ':'
}
