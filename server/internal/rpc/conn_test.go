package rpc

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func request(id int, method string) string {
	return frame(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q}`, id, method))
}

func handle(method string, _ []byte, _ bool) (Work, error) {
	if method == "panic at once" {
		panic("fault")
	}
	return func(ctx context.Context) (any, error) {
		switch method {
		case "panic":
			panic("fault")
		case "fail":
			return nil, errors.New("no")
		case "wait":
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return "ok", nil
	}, nil
}

// exchange returns what the server says to an input, each message as "id code" or as its method, sorted.
func exchange(t *testing.T, input string) []string {
	var output bytes.Buffer
	_ = New(struct {
		io.Reader
		io.Writer
	}{strings.NewReader(input), &output}).Run(t.Context(), handle) // a cut frame is an error; the answers matter here

	var said []string
	for in := bufio.NewReader(&output); ; {
		body, err := readFrame(in)
		if errors.Is(err, io.EOF) {
			slices.Sort(said)
			return said
		}
		var m struct {
			ID     json.RawMessage
			Method string
			Error  struct{ Code int }
		}
		if err := errors.Join(err, json.Unmarshal(body, &m)); err != nil {
			t.Fatalf("the server sent %q: %v", body, err)
		}
		if m.Method == "" {
			m.Method = fmt.Sprintf("%s %d", m.ID, m.Error.Code)
		}
		said = append(said, m.Method)
	}
}

func TestNothingEndsTheConnection(t *testing.T) {
	for _, c := range []struct{ name, input, want string }{
		{"broken JSON", frame(`{"id":`), "null -32700"},
		{"no version", frame(`{"id":7,"method":"a"}`), "7 -32600"},
		{"a batch", frame(`[]`), "null -32600"},
		{"no length", "Content-Type: text\r\n\r\n", "null -32700"},
		{"no length, then a body", "Content-Length: x\r\n\r\n{}", "null -32700"},
		{"too short a length", "Content-Length: 2\r\n\r\n" + `{"id":"` + strings.Repeat("x", 9000) + `"}`, "null -32700"},
		{"a failure", request(7, "fail"), "7 -32803"},
		{"a panic", request(7, "panic"), "7 -32603"},
		{"a panic in order", request(7, "panic at once"), "7 -32603"},
		{"a panic in a notification", frame(`{"jsonrpc":"2.0","method":"panic at once"}`), "window/logMessage"},
		{"a cancellation", request(7, "wait") + frame(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":7}}`), "7 -32800"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, want := exchange(t, c.input+request(1, "a")), []string{"1 0", c.want}; !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

// FuzzInput checks that the server answers any input with well-formed messages.
func FuzzInput(f *testing.F) {
	f.Add(request(1, "a") + frame(`{"jsonrpc":"2.0","id":"x","result":null}`) + "Content-Length: 99999999999\r\n\r\n")
	f.Fuzz(func(t *testing.T, input string) { exchange(t, strings.ReplaceAll(input, "wait", "walk")) })
}
