package server

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/server/internal/rpc"
)

const (
	commandDownload = "valuesls.download"
	commandFollow   = "valuesls.follow"
	commandLink     = "valuesls.link"
	commandPreview  = "valuesls.preview"
)

// commands holds the handlers of workspace/executeCommand. docs/editors.md describes them.
var commands = map[string]documentHandler[commandArgument]{
	"valuesls.charts":   (*session).chartsCommand,
	commandDownload:     (*session).downloadCommand,
	commandFollow:       (*session).followCommand,
	commandLink:         (*session).linkCommand,
	"valuesls.readers":  (*session).readersCommand,
	commandPreview:      (*session).previewCommand,
	"valuesls.releases": (*session).releasesCommand,
}

// commandArgument is the one argument of every command.
type commandArgument struct {
	URI     uri.URI       `json:"uri"`
	View    analysis.View `json:"view,omitzero"`
	Show    bool          `json:"show,omitzero"`
	Release *string       `json:"release,omitzero"`
}

func command(title, name string, a commandArgument) protocol.Command {
	raw, _ := protocol.Marshal(a) // strings and a bool cannot fail to marshal
	return protocol.Command{Title: title, Command: name, Arguments: []protocol.LSPAny{raw}}
}

func (s *session) executeCommand(params []byte) (rpc.Work, error) {
	p, err := decode[protocol.ExecuteCommandParams](params)
	if err != nil {
		return nil, err
	}
	run := commands[p.Command]
	if run == nil {
		return nil, invalidParams("valuesls has no command %q", p.Command)
	}
	var a commandArgument
	if len(p.Arguments) != 1 || protocol.Unmarshal(p.Arguments[0], &a) != nil || a.URI == "" {
		return nil, invalidParams(`%s takes one argument, an object with a "uri"`, p.Command)
	}
	t, ok := s.target(a.URI)
	if !ok {
		return nil, errors.New("this document is not a file that valuesls can read")
	}
	return func(ctx context.Context) (any, error) { return run(s, ctx, t, &a) }, nil
}

func (s *session) chartsCommand(_ context.Context, t target, _ *commandArgument) (any, error) {
	charts := []uri.URI{}
	for _, path := range t.snapshot.Charts() {
		charts = append(charts, uri.File(path))
	}
	return charts, nil
}

func (s *session) downloadCommand(ctx context.Context, t target, _ *commandArgument) (any, error) {
	return s.download(ctx, t.path)
}

type release struct {
	Name    string  `json:"name"`
	Chart   string  `json:"chart"`
	URI     uri.URI `json:"uri,omitzero"`
	Checked bool    `json:"checked"`
}

type releasesResult struct {
	Releases     []release `json:"releases"`
	Partial      bool      `json:"partial"`
	Downloadable bool      `json:"downloadable"`
	Unlinked     bool      `json:"unlinked"`
}

func (s *session) releasesCommand(ctx context.Context, t target, _ *commandArgument) (any, error) {
	report, err := retryOnEdit(ctx, s, t, func(t target) (*analysis.Report, error) { return s.check(ctx, t) })
	if err != nil {
		return nil, err
	}
	result := releasesResult{Releases: []release{}, Partial: report.Partial, Downloadable: report.Fetchable}
	result.Unlinked = t.snapshot.MayHoldValues(ctx, t.path)
	for _, r := range report.Releases {
		converted := release{Name: r.Name, Chart: r.Chart, Checked: r.Checked}
		if r.Path != "" {
			converted.URI = uri.File(r.Path)
		}
		result.Releases = append(result.Releases, converted)
	}
	return result, nil
}

type preview struct {
	view          analysis.View
	title, suffix string
}

var previews = []preview{
	{analysis.Manifests, "Show the rendered manifests", ".manifests.yaml"},
	{analysis.FinalValues, "Show the final values", ".final.yaml"},
	{analysis.UnsavedDiff, "Show what the unsaved edits change", ".diff"},
}

func (s *session) previewCommand(ctx context.Context, t target, a *commandArgument) (any, error) {
	i := slices.IndexFunc(previews, func(p preview) bool { return p.view == a.View })
	if i < 0 {
		return nil, invalidParams(`"view" must be "manifests", "values" or "diff"`)
	}
	text, err := retryOnEdit(ctx, s, t, func(t target) (string, error) {
		t = s.following(ctx, t)
		return startRender(s, t, "preview", i, func(ctx context.Context) (string, error) {
			defer s.showProgressIfSlow("Rendering " + filepath.Base(t.path)).end()
			return t.snapshot.Preview(ctx, t.path, a.View)
		}).wait(ctx)
	})
	if err != nil || !a.Show {
		return text, err
	}
	name := filepath.Base(t.path)
	return nil, s.showText(ctx, strings.TrimSuffix(name, filepath.Ext(name))+previews[i].suffix, text)
}

// showText has the client open a read-only file that holds text.
func (s *session) showText(ctx context.Context, name, text string) error {
	if text == "" {
		s.showMessage(protocol.MessageTypeInfo, "there is nothing to show")
		return nil
	}
	path, err := s.tempFiles.PutPrivate(name, []byte(text))
	if err != nil {
		return fmt.Errorf("writing the preview: %w", err)
	}
	// Helix supports showDocument without declaring the capability, so every client is asked.
	ctx, cancel := context.WithTimeout(ctx, clientTimeout)
	defer cancel()
	var shown struct{ Success bool }
	err = s.conn.Call(ctx, "window/showDocument", protocol.ShowDocumentParams{URI: uri.File(path), TakeFocus: new(true)}, &shown)
	if err != nil || !shown.Success {
		s.showMessage(protocol.MessageTypeInfo, "the preview is in "+path)
	}
	return nil
}
