package markdown

import "testing"

var rich = Format{Markdown: true, Links: true}

func TestTextStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"![x](https://example.com/a.png)": "x (https://example.com/a.png)",
		"[x](command:run) ![y][z]":        `\[x\](command:run) !\[y\]\[z\]`,
		"_helpers.tpl":                    "_helpers.tpl",
		"<img src=x> &lt; a & b":          `\<img src=x> \&lt; a & b`,
		"*a* __b__ snake_case a|b ~c~":    `\*a\* __b\_\_ snake_case a\|b \~c\~`,
		"# title":                         `\# title`,
		"12. item":                        `12\. item`,
		"one\n---\rtwo":                   "one --- two",
		"set `a[0]` to <b>":               "set `a[0]` to \\<b>",
		"``<b>` x":                        "\\`\\`\\<b>\\` x",
		"\\`<b>`":                         "\\\\`<b>`",
	} {
		if got := rich.Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMarkup(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{rich.Code("a`b\n<c>"), "`` a`b <c> ``"},
		{rich.Block("yaml", "a: |\n  ```\n"), "````yaml\na: |\n  ```\n````"},
		{rich.Prose("One\n# two\n\n\nexample:\n  - a: <b>"), "One  \n\\# two\n\n```\nexample:\n  - a: <b>\n```"},
		{rich.Link("a].yaml", "file:///a (1).yaml"), `[a\].yaml](file:///a%20%281%29.yaml)`},
		{Format{Markdown: true}.Link("a.yaml", "file:///a.yaml"), "a.yaml"},
		{Format{}.Strong(Format{}.Code("*a*")) + Format{}.Text(" <b>"), "*a*<b>"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
