package tmplindex

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/sprig/v3"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Helper is a named template.
type Helper struct {
	Definitions []Site // of its name, the one that wins first
	Calls       []Site
	Doc         string // the comment above the first definition
}

var (
	commentOrAction = lazyregexp.New(`(?s)\{\{-?\s*/\*(.*?)\*/\s*-?\}\}|` + actionPattern.String())
	helperName      = lazyregexp.New("\\b(include|template|block|define)\\s+[\"`]([^\"`]*)")
)

// Helper returns where a name is defined and called. It also finds those in a file that does not parse.
func (x *Index) Helper(name string) (h Helper) {
	files := slices.Clone(x.defines[name])
	for _, f := range x.templates {
		if !slices.Contains(files, f) && bytes.Contains(f.text, []byte(name)) {
			files = append(files, f)
		}
	}
	for _, f := range files {
		h.addFrom(f, name)
	}
	return h
}

func (h *Helper) addFrom(f *file, name string) {
	comment, commentEnd := "", 0
	for _, action := range commentOrAction.FindAllSubmatchIndex(f.text, -1) {
		if isComment := action[2] >= 0; isComment {
			comment, commentEnd = string(f.text[action[2]:action[3]]), action[1]
			continue
		}
		text := f.text[action[0]:action[1]]
		for _, m := range helperName.FindAllSubmatchIndex(text, -1) {
			if string(text[m[4]:m[5]]) != name {
				continue
			}
			at := site{file: f, start: int32(action[0] + m[4]), end: int32(action[0] + m[5])}.public()
			if keyword := string(text[m[2]:m[3]]); keyword == "include" || keyword == "template" {
				h.Calls = append(h.Calls, at)
				continue
			}
			if followsComment := len(bytes.TrimSpace(f.text[commentEnd:action[0]])) == 0; followsComment && len(h.Definitions) == 0 {
				h.Doc = strings.TrimSpace(strings.ReplaceAll(comment, "\r", ""))
			}
			h.Definitions = append(h.Definitions, at)
		}
	}
}

// Helpers lists, sorted, the names that the chart and its subcharts define.
func (x *Index) Helpers() []string {
	names := maps.Clone(x.defines)
	for _, f := range x.templates {
		delete(names, f.name)
	}
	return slices.Sorted(maps.Keys(names))
}

// Functions lists, sorted, the functions that a chart's templates can call.
func Functions() []string {
	const (
		ofGo   = "and call eq ge gt html index js le len lt ne not or print printf println slice urlquery "
		ofHelm = "fromJsonArray fromToml fromYaml fromYamlArray include lookup required toToml toYaml toYamlPretty tpl"
	)
	all := sprig.TxtFuncMap()
	delete(all, "env") // Helm takes these two out
	delete(all, "expandenv")
	names := slices.AppendSeq(strings.Fields(ofGo+ofHelm), maps.Keys(all))
	slices.Sort(names)
	return slices.Compact(names)
}
