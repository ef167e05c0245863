package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
)

// maxAnswers bounds the answers of one question, as many editors show each as a button.
const maxAnswers = 8

// ask has the user pick one of some names, and returns its index, or -1 if the user cancels. The first
// few are pinned, and always offered. The others must be sorted: if they are many, the user picks a range of them first.
func (s *session) ask(ctx context.Context, question string, names []string, pinned int) (int, error) {
	type span struct{ from, to int }
	for rest := (span{pinned, len(names)}); ; {
		var offered []span
		for i := range pinned {
			offered = append(offered, span{i, i + 1})
		}
		size := (rest.to - rest.from + maxAnswers - 1) / maxAnswers
		for from := rest.from; from < rest.to; from += size {
			offered = append(offered, span{from, min(from+size, rest.to)})
		}
		params := protocol.ShowMessageRequestParams{Type: protocol.MessageTypeInfo, Message: "valuesls: " + question}
		for _, o := range offered {
			title := names[o.from]
			if o.to-o.from > 1 {
				title += " … " + names[o.to-1]
			}
			params.Actions = append(params.Actions, protocol.MessageActionItem{Title: title})
		}
		var answer struct{ Title string }
		err := s.conn.Call(ctx, "window/showMessageRequest", params, &answer)
		i := slices.IndexFunc(params.Actions, func(a protocol.MessageActionItem) bool { return a.Title == answer.Title })
		if err != nil || i < 0 {
			return -1, err
		}
		if rest = offered[i]; rest.to-rest.from == 1 {
			return rest.from, nil
		}
	}
}
