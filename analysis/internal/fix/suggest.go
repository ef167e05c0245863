// Package fix suggests fixes and verifies them.
//
// A suggestion is a guess at what the user meant. It becomes a [Fix] only when it has been
// turned into edits, and every release that reads the file has been checked with them.
package fix

import (
	"fmt"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// Set suggests another value in the place of the user's.
func Set(v instance.Value, value any) finding.Suggestion {
	s := finding.Suggestion{Title: fmt.Sprintf("Write it as %s", phrase.TypeOf(value)), Changes: []values.Change{values.SetTo(v.Path, value)}}
	if values.TypeOf(value).Collection() {
		return s
	}
	if values.TypeOf(value) == v.Type() {
		s.Title = "Correct how it is written"
	}
	text := yamldoc.Scalar(value)
	switch {
	case value == nil:
		s.Title = "Write null"
	case len(text) <= phrase.MaxValue && !strings.Contains(text, `\n`):
		s.TitleWithValue = "Write " + text
	}
	return s
}

// Respell suggests the same value, written another way.
func Respell(v instance.Value, value any) finding.Suggestion {
	return set(v, value, finding.Other, true)
}

func set(v instance.Value, value any, kind finding.Kind, sameValue bool) finding.Suggestion {
	s := Set(v, value)
	s.Kind, s.SameValue = kind, sameValue
	return s
}

// Remove suggests taking an entry out.
func Remove(v instance.Value) finding.Suggestion {
	return finding.Suggestion{Title: fmt.Sprintf("Remove %s", v.Name()), Changes: []values.Change{values.Removal(v.Path)}}
}

// RemoveUnread suggests taking out an entry that nothing reads, with the comments about it. The user must pick it.
func RemoveUnread(v instance.Value) finding.Suggestion {
	s := Remove(v)
	s.Changes[0].WithComments = true
	return LastResort(s)
}

// Move suggests another name or place for an entry.
func Move(v instance.Value, to values.Path) finding.Suggestion {
	s := finding.Suggestion{Title: fmt.Sprintf("Move it to %s", phrase.Path(to)), Changes: []values.Change{values.MoveTo(v.Path, to)}}
	if to.Parent().Equal(v.Path.Parent()) {
		s.Title = "Rename it to " + to.Key()
	}
	return s
}

// Change suggests any changes to the layer of a finding.
func Change(title string, changes ...values.Change) finding.Suggestion {
	return finding.Suggestion{Title: title, Changes: changes}
}

// Edit suggests edits to the text of a file.
func Edit(title, file string, edits ...source.Edit) finding.Suggestion {
	return finding.Suggestion{Title: title, Edits: source.Edits{file: edits}}
}

// SameValue marks a suggestion as one that writes the same value another way.
func SameValue(s finding.Suggestion) finding.Suggestion {
	s.SameValue = true
	return s
}

// LastResort marks a suggestion as one that is never preferred.
func LastResort(s finding.Suggestion) finding.Suggestion {
	s.LastResort = true
	return s
}
