package language

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var jsonWordings = []wording{
	{"unexpected end", endsEarly},
	{`'\'' looking for`, "it has single quotes, which JSON does not know"},
	{"'}' looking for beginning of object key", "a comma stands before a closing brace"},
	{"']' looking for beginning of value", "a comma stands before a closing bracket"},
	{"beginning of object key", "a key lacks its double quotes"},
	{"after object key:value pair", "a comma or closing brace is missing"},
	{"after object key", "a key is not followed by a colon"},
	{"after array element", "a comma or closing bracket is missing"},
	{"after top-level value", "more text follows its end"},
	{"escape", "a backslash starts no valid escape"},
	{"in string literal", "a string holds a line break or tab, as when a quote is left open"},
}

func parseJSON(text string) *Fault {
	if json.Valid([]byte(text)) || strings.TrimSpace(text) == "" {
		return nil
	}
	refusal, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage)))
	if !ok {
		return nil
	}
	reason := reasonFor(refusal.Error(), jsonWordings, "a value is malformed, or a string lacks its quotes")
	return &Fault{JSON, lineAt(text, int(refusal.Offset)-1), reason}
}

var (
	// dialectFile matches the files of .NET, VS Code, TypeScript, JupyterLab and Renovate, which take more than JSON.
	dialectFile = lazyregexp.New(`(?i)settings|^(ocelot|[tj]sconfig|devcontainer|overrides|renovate)\b`)
	opensJSON   = lazyregexp.New(`^\s*'?[{\[]`)
	comment     = lazyregexp.New(`(?m)(^|[\s,{\[])(//|/\*|#)`)
)

// parseJSONFile is more lenient than [parseJSON], since a file's name does not say which program reads it.
func parseJSONFile(name, text string) *Fault {
	fault := parseJSON(text)
	switch {
	case fault == nil, dialectFile.MatchString(name):
		return nil
	case !opensJSON.MatchString(text):
		return nil // it is encrypted, encoded, or left to be filled in
	case comment.MatchString(quoted.ReplaceAllString(text, `""`)):
		return nil // whoever writes comments has a program that takes them
	case isJSONStream(text):
		return nil
	}
	return fault
}

func isJSONStream(text string) bool {
	decoder := json.NewDecoder(strings.NewReader(text))
	for {
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

var stringOrLastComma = lazyregexp.New(`"(?:[^"\\\n]|\\.)*"|,\s*[}\]]`)

// RepairJSON guesses the JSON that was meant, and says what it did as the title of a fix. That is "" if it has no guess.
func RepairJSON(text string) (repaired, title string) {
	trimmed := strings.TrimSpace(text)
	withoutCommas := stringOrLastComma.ReplaceAllStringFunc(text, func(match string) string { return strings.TrimPrefix(match, ",") })
	for _, guess := range []struct{ text, title string }{
		{strings.Replace(text, trimmed, strings.Trim(trimmed, "'"), 1), "Remove the quotes around the JSON"},
		{withoutCommas, "Remove the comma after the last item"},
		{strings.ReplaceAll(text, "'", `"`), "Write double quotes"},
	} {
		if guess.text != text && json.Valid([]byte(guess.text)) {
			return guess.text, guess.title
		}
	}
	return "", ""
}
