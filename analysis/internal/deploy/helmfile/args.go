package helmfile

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/setflag"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// args is what helmDefaults.args passes to Helm for every release.
type args struct {
	files       []*embedded.Text
	sets        map[release.Route][]setflag.Entry
	skipsSchema bool
	// hidden lists the flags that may set values in ways that are not followed.
	hidden []release.Gap
}

var argument = lazyregexp.New(`\S+`)

// words returns the arguments. helmfile splits each item at its spaces.
func (s *state) words() (words []*embedded.Text) {
	for _, item := range s.list("helmDefaults", "args") {
		if values.TypeOf(item.Value).Collection() {
			continue
		}
		text := item.doc.Mask(item.doc.Text.Scalar(item.Node))
		for _, m := range argument.FindAllIndex(text.Bytes, -1) {
			words = append(words, text.Slice(source.Range{Start: m[0], End: m[1]}))
		}
	}
	return words
}

func (s *state) args() args {
	a, words := args{sets: map[release.Route][]setflag.Entry{}}, s.words()
	for i, word := range words {
		flag, _, hasValue := strings.Cut(word.String(), "=")
		value := word.Slice(source.Range{Start: min(len(flag)+1, len(word.Bytes)), End: len(word.Bytes)})
		if !hasValue && i+1 < len(words) {
			value = words[i+1]
		}
		hide := func(cause *values.Cause) {
			a.hidden = append(a.hidden, release.Gap{Span: source.Span{File: word.File, Range: word.Extent()}, Cause: cause})
		}
		label := "args in " + filepath.Base(word.File)
		switch flag {
		case "--set":
			a.sets[release.Set] = append(a.sets[release.Set], setflag.Flag(label, value, release.Set)...)
		case "--set-string":
			a.sets[release.SetString] = append(a.sets[release.SetString], setflag.Flag(label, value, release.SetString)...)
		case "--values", "-f":
			a.files = append(a.files, value)
		case "--skip-schema-validation":
			a.skipsSchema = true
		case "--set-json", "--set-file", "--set-literal", "--reuse-values", "--reset-then-reuse-values", "--post-renderer":
			hide(unreadKey)
		default:
			isValue := i > 0 && bytes.HasPrefix(words[i-1].Bytes, []byte("-"))
			if embedded.HasHole(flag) && !isValue {
				hide(word.CauseIn(flag))
			}
		}
	}
	return a
}

// argFiles returns the layers of the files that Helm is given itself, and that helmfile does not render.
func (e *entry) argFiles(a args) (layers []*release.Layer) {
	for _, name := range a.files {
		at := source.Span{File: name.File, Range: name.Extent()}
		if isRemote(name.String()) {
			layers = append(layers, release.UnreadLayer(at, e.label("args"), tool.RemoteFile))
			continue
		}
		layers = append(layers, e.Load(tool.ValuesFile{Path: release.Resolve(e.dir, name.String()), At: at, Absence: tool.FailsIfMisspelt}))
	}
	return layers
}
