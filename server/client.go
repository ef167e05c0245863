package server

import (
	"slices"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/server/internal/markdown"
	"github.com/valuesls/valuesls/server/internal/position"
)

// client describes what the editor supports.
type client struct {
	encoding             position.Encoding
	hover, documentation markdown.Format

	pullsDiagnostics     bool // it requests diagnostics, so none are pushed
	refreshesDiagnostics bool
	refreshesHints       bool
	refreshesLenses      bool
	resolvesEdits        bool
	versionsEdits        bool
	preparesRenames      bool
	nestsSymbols         bool
	keepsIndentation     bool // it can insert a completion as it is
	tagsCompletions      bool
	hasSettings          bool
	watchesFiles         bool
	showsProgress        bool
}

// capabilities is the part of the protocol's ClientCapabilities that matters here.
type capabilities struct {
	General struct {
		PositionEncodings []position.Encoding
		Markdown          struct{ Parser string }
	}
	Window struct {
		WorkDoneProgress bool
	}
	Workspace struct {
		Configuration                    bool
		WorkspaceEdit                    struct{ DocumentChanges bool }
		DidChangeWatchedFiles            struct{ DynamicRegistration bool }
		Diagnostics, InlayHint, CodeLens struct{ RefreshSupport bool }
	}
	TextDocument struct {
		Diagnostic     *struct{}
		Hover          struct{ ContentFormat []string }
		CodeAction     struct{ ResolveSupport struct{ Properties []string } }
		Rename         struct{ PrepareSupport bool }
		DocumentSymbol struct{ HierarchicalDocumentSymbolSupport bool }
		Completion     struct {
			CompletionItem struct {
				TagSupport            *struct{}
				DocumentationFormat   []string
				InsertTextModeSupport struct{ ValueSet []protocol.InsertTextMode }
			}
		}
	}
}

func (c capabilities) client() client {
	encoding := protocol.PositionEncodingKindUTF16
	if slices.Contains(c.General.PositionEncodings, protocol.PositionEncodingKindUTF8) {
		encoding = protocol.PositionEncodingKindUTF8
	}
	// Editors that name no Markdown parser show highlighted source, which a link's long address would clutter.
	format := func(kinds []string) markdown.Format {
		return markdown.Format{Markdown: slices.Contains(kinds, "markdown"), Links: c.General.Markdown.Parser != ""}
	}
	item := c.TextDocument.Completion.CompletionItem
	return client{
		encoding:             encoding,
		hover:                format(c.TextDocument.Hover.ContentFormat),
		documentation:        format(item.DocumentationFormat),
		pullsDiagnostics:     c.TextDocument.Diagnostic != nil,
		refreshesDiagnostics: c.TextDocument.Diagnostic != nil && c.Workspace.Diagnostics.RefreshSupport,
		refreshesHints:       c.Workspace.InlayHint.RefreshSupport,
		refreshesLenses:      c.Workspace.CodeLens.RefreshSupport,
		resolvesEdits:        slices.Contains(c.TextDocument.CodeAction.ResolveSupport.Properties, "edit"),
		versionsEdits:        c.Workspace.WorkspaceEdit.DocumentChanges,
		preparesRenames:      c.TextDocument.Rename.PrepareSupport,
		nestsSymbols:         c.TextDocument.DocumentSymbol.HierarchicalDocumentSymbolSupport,
		keepsIndentation:     slices.Contains(item.InsertTextModeSupport.ValueSet, protocol.InsertTextModeAsIs),
		tagsCompletions:      item.TagSupport != nil,
		hasSettings:          c.Workspace.Configuration,
		watchesFiles:         c.Workspace.DidChangeWatchedFiles.DynamicRegistration,
		showsProgress:        c.Window.WorkDoneProgress,
	}
}

func markup(f markdown.Format, text string) *protocol.MarkupContent {
	if f.Markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text}
}
