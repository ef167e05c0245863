package server

import (
	"strings"

	"go.lsp.dev/protocol"
)

func (s *session) showMessage(level protocol.MessageType, message string) {
	s.conn.Notify("window/showMessage", protocol.ShowMessageParams{Type: level, Message: "valuesls: " + escapeLinks(message)})
}

// warn shows err to the user, unless it is nil.
func (s *session) warn(err error) {
	if err != nil {
		s.showMessage(protocol.MessageTypeWarning, err.Error())
	}
}

// escapeLinks breaks up Markdown links, because VS Code makes [text](command:...) clickable even in a plain message.
func escapeLinks(message string) string { return strings.ReplaceAll(message, "](", "] (") }
