package server

import (
	"cmp"
	"context"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/valuesls/valuesls/analysis"
)

var symbolKinds = map[string]protocol.SymbolKind{
	"object":  protocol.SymbolKindObject,
	"array":   protocol.SymbolKindArray,
	"string":  protocol.SymbolKindString,
	"integer": protocol.SymbolKindNumber,
	"number":  protocol.SymbolKindNumber,
	"boolean": protocol.SymbolKindBoolean,
	"null":    protocol.SymbolKindNull,
}

func (s *session) documentSymbols(_ context.Context, t target, _ *protocol.DocumentSymbolParams) (any, error) {
	symbols := nestedSymbols(t, t.snapshot.Outline(t.path))
	switch {
	case len(symbols) == 0:
		return nil, nil
	case s.client.nestsSymbols:
		return symbols, nil
	}
	return appendFlat(nil, t, nil, symbols), nil
}

func nestedSymbols(t target, outline []analysis.Symbol) []protocol.DocumentSymbol {
	var symbols []protocol.DocumentSymbol
	for _, s := range outline {
		// VS Code drops the whole outline if one name is blank, as in `"": 1`, or if a
		// selection range lies outside its symbol's range.
		if strings.TrimSpace(s.Name) == "" {
			s.Name = `"` + s.Name + `"`
		}
		symbols = append(symbols, protocol.DocumentSymbol{
			Name:           s.Name,
			Kind:           cmp.Or(symbolKinds[s.Type], protocol.SymbolKindKey),
			Range:          t.text.Range(min(s.Whole.Start, s.Key.Start), max(s.Whole.End, s.Key.End)),
			SelectionRange: t.text.Range(s.Key.Start, s.Key.End),
			Children:       nestedSymbols(t, s.Children),
		})
	}
	return symbols
}

func appendFlat(flat []protocol.SymbolInformation, t target, parent *string, symbols []protocol.DocumentSymbol) []protocol.SymbolInformation {
	for _, s := range symbols {
		flat = append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: s.Name, Kind: s.Kind, ContainerName: parent},
			Location:              protocol.Location{URI: t.uri, Range: s.Range},
		})
		flat = appendFlat(flat, t, &s.Name, s.Children)
	}
	return flat
}

func (s *session) inlayHints(ctx context.Context, t target, p *protocol.InlayHintParams) (any, error) {
	from, to := t.text.Span(p.Range)
	hints := []protocol.InlayHint{}
	var visit func([]analysis.Symbol)
	visit = func(symbols []analysis.Symbol) {
		for _, symbol := range symbols {
			start, end := t.text.Line(symbol.Key.Start)
			inRange := from <= end && start <= to
			if symbol.Note != "" && inRange {
				hints = append(hints, protocol.InlayHint{Position: t.text.Position(end), Label: protocol.String(symbol.Note), PaddingLeft: new(true)})
			}
			visit(symbol.Children)
		}
	}
	visit(s.followedOutline(ctx, t))
	return hints, nil
}

// followedOutline returns the outline with the notes of the chosen release, on the keys that this release reads.
func (s *session) followedOutline(ctx context.Context, t target) []analysis.Symbol {
	outline, narrowed := t.snapshot.Outline(t.path), s.following(ctx, t)
	if narrowed.release == "" {
		return outline
	}
	followed := map[analysis.Location]analysis.Symbol{}
	for _, symbol := range narrowed.snapshot.Outline(t.path) {
		followed[symbol.Key] = symbol
	}
	for i, symbol := range outline {
		if own, ok := followed[symbol.Key]; ok {
			outline[i] = own
		}
	}
	return outline
}
