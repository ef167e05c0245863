package setflag

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// AppendJSON adds the layers of one --set-json flag, which holds either entries or one object that is merged like a file.
func AppendJSON(r *tool.Reader, rel *release.Release, label string, text *embedded.Text) {
	if !isJSONObject(text.String()) {
		Append(r, rel, jsonEntries(label, text), nil)
		return
	}
	root := parseJSON(text)
	if root == nil {
		at := source.Span{File: text.File, Range: text.Extent()}
		r.Report(finding.Finding{Code: finding.SetSyntax, Severity: finding.Error, Span: at, Message: "this is not valid JSON, so Helm refuses it"})
		rel.Layers = append(rel.Layers, release.UnreadLayer(at, label, misread))
		return
	}
	rel.Layers = append(rel.Layers, &release.Layer{Name: label, Root: root, Editor: func(changes ...values.Change) (source.Edits, error) {
		return jsonEdits(root, values.Apply(root.Value.(values.Map), changes...)), nil
	}})
}

func isJSONObject(flag string) bool { return strings.HasPrefix(strings.TrimSpace(flag), "{") }

// JSONOnOneLine returns a --set-json flag with spaces for the line breaks that mean nothing in it.
func JSONOnOneLine(flag string) string {
	text := embedded.Whole("", []byte(flag))
	documents := []*embedded.Text{text}
	if !isJSONObject(flag) {
		documents = nil
		for _, e := range jsonEntries("", text) {
			documents = append(documents, e.Value)
		}
	}
	for _, d := range documents {
		if d == nil || parseJSON(d) == nil {
			return flag
		}
	}
	return strings.NewReplacer("\n", " ", "\r", " ").Replace(flag)
}

// jsonEntries splits a flag such as a=[1,2],b={"c":3}.
func jsonEntries(label string, text *embedded.Text) (entries []Entry) {
	line := text.String()
	afterSpace := func(at int) int { return len(line) - len(strings.TrimLeftFunc(line[at:], unicode.IsSpace)) }
	for at := 0; at < len(line); {
		name := source.Range{Start: at, End: at + indexUnescaped(line[at:], "=")}
		if name.End == len(line) {
			return append(entries, bareEntry(label, text, name))
		}
		start := afterSpace(name.End + 1)
		value := source.Range{Start: start, End: start + jsonEnd(line[start:])}
		e := Entry{Label: label, Route: release.Set, At: text.Span(value), Name: text.Slice(name), Value: text.Slice(value), syntax: jsonSyntax}
		e.Rewrite = e.rewriteJSON
		entries = append(entries, e)
		at = len(line) - len(strings.TrimPrefix(line[afterSpace(value.End):], ","))
	}
	return entries
}

// jsonEnd returns where the value at the start of text ends. One that is not valid takes all the rest.
func jsonEnd(text string) int {
	if strings.HasPrefix(text, ",") {
		return 0
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	if decoder.Decode(new(json.RawMessage)) != nil {
		return len(text)
	}
	end := int(decoder.InputOffset())
	// Helm reads on after the 1 of 1Gi, and refuses the rest as a name without a value.
	if rest, _, _ := strings.Cut(text[end:], ","); strings.TrimSpace(rest) != "" && !strings.Contains(rest, "=") {
		return end + len(rest)
	}
	return end
}

func (e Entry) rewriteJSON(to Rewrite) (source.Edits, error) {
	edits := source.Edits{}
	if to.Name != nil {
		edits[e.At.File] = []source.Edit{{Range: e.Name.Extent(), Text: *to.Name}}
	}
	if to.Value != nil {
		var value any
		if err := json.Unmarshal([]byte(*to.Value), &value); err != nil {
			return nil, err
		}
		edits[e.At.File] = append(edits[e.At.File], jsonEdits(parseJSON(e.Value), value)[e.At.File]...)
	}
	return edits, nil
}

// invalidJSON reports a value that Helm refuses. Most often the shell has taken its quotes.
func (e Entry) invalidJSON() finding.Finding {
	found := finding.Finding{
		Span: e.At, Severity: finding.Error,
		Message: e.valueName() + " is not valid JSON, so Helm refuses it: put double quotes around each string, and single ones around the whole flag",
	}
	if text := e.Value.String(); !strings.ContainsAny(text, "{}[]\"',\n") {
		tool.Suggest(&found, finding.Suggestion{Title: "Make it a JSON string"}, func() (source.Edits, error) {
			return e.Value.Edits(source.Edit{Range: source.Range{End: len(text)}, Text: formatJSON(text)})
		})
	}
	return found
}
