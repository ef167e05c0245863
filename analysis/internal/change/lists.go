package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// item is a step of a path that finds an item of a list wherever it stands: by the value of a key, or else by all of it.
type item struct{ key, text string }

func itemOf(key string, value any) item {
	if key != "" {
		value, _ = values.Get(value, values.Keys(key))
	}
	return item{key, phrase.Inline(value)}
}

// lookUp is like [values.Get], for a path that may have [item] steps.
func lookUp(value any, path values.Path) any {
	for _, step := range path {
		if wanted, isItem := step.(item); isItem {
			list, _ := value.([]any)
			i := slices.IndexFunc(list, func(v any) bool { return itemOf(wanted.key, v) == wanted })
			if i < 0 {
				return nil
			}
			step = i
		}
		value, _ = values.Get(value, values.Path{step})
	}
	return value
}

// mergeKeys are those that identify items in Kubernetes' lists, and by custom in other lists. A volume may be mounted twice.
var mergeKeys = []string{"mountPath", "name", "containerPort", "port", "alert", "record", "host", "path", "key", "secretKey", "ip", "topologyKey"}

func (w *fieldWalker) compareLists(at place, was, now View) {
	for _, key := range mergeKeys {
		if identifies(key, was.Real.([]any)) && identifies(key, now.Real.([]any)) {
			w.compareByKey(at, key, was, now)
			return
		}
	}
	w.compareByPosition(at, was, now)
}

func identifies(key string, list []any) bool {
	seen := map[any]bool{}
	for _, entry := range list {
		value, _ := values.Get(entry, values.Keys(key))
		if value == nil || values.TypeOf(value).Collection() || seen[value] {
			return false
		}
		seen[value] = true
	}
	return true
}

// texts returns what identifies each item of a list.
func (v View) texts(key string) (texts []string) {
	for _, entry := range v.Real.([]any) {
		texts = append(texts, itemOf(key, entry).text)
	}
	return texts
}

func (w *fieldWalker) compareByKey(at place, key string, was, now View) {
	placeOf := func(entry View) place {
		return at.child(fmt.Sprintf("[%s=%v]", key, entry.child(key).Shown), itemOf(key, entry.Real))
	}
	var oldOrder, newOrder []any
	wasTexts, nowTexts := was.texts(key), now.texts(key)
	for i, text := range wasTexts {
		if old := was.child(i); slices.Contains(nowTexts, text) {
			oldOrder = append(oldOrder, old.child(key).Shown)
		} else {
			w.compare(placeOf(old), old, View{})
		}
	}
	for i, text := range nowTexts {
		old, entry := View{}, now.child(i)
		if j := slices.Index(wasTexts, text); j >= 0 {
			old, newOrder = was.child(j), append(newOrder, entry.child(key).Shown)
		}
		w.compare(placeOf(entry), old, entry)
	}
	// Init containers run in order, and a variable can refer only to earlier ones.
	if !slices.Equal(oldOrder, newOrder) {
		w.found = append(w.found, Field{Name: at.name, Path: at.path, Was: oldOrder, Now: newOrder, IsOrder: true, Minor: minorOf(at.path, nil, nil)})
	}
}

// compareByPosition pairs the items that are equal, and then those that take each other's place one for one.
func (w *fieldWalker) compareByPosition(at place, was, now View) {
	for _, run := range lcs.DiffLines(was.texts(""), now.texts("")) {
		if run.End-run.Start == run.ReplEnd-run.ReplStart {
			for i, j := run.Start, run.ReplStart; i < run.End; i, j = i+1, j+1 {
				list := at
				list.isInMovedItem = at.isInMovedItem || i != j
				w.compare(list.child(fmt.Sprintf("[%d]", j), j), was.child(i), now.child(j))
			}
			continue
		}
		placeOf := func(i int, entry View) place { return at.child(fmt.Sprintf("[%d]", i), itemOf("", entry.Real)) }
		for i := run.Start; i < run.End; i++ {
			w.compare(placeOf(i, was.child(i)), was.child(i), View{})
		}
		for j := run.ReplStart; j < run.ReplEnd; j++ {
			w.compare(placeOf(j, now.child(j)), View{}, now.child(j))
		}
	}
}

// contextLines is the number of unchanged lines that are shown before and after a changed one.
const contextLines = 2

// changedLines returns the value of [Field.Lines], which is nil unless both sides are texts and one has several lines.
func changedLines(was, now View) (lines []string) {
	wasReal, wasShown := linesOfText(was.Real), linesOfText(was.Shown)
	nowReal, nowShown := linesOfText(now.Real), linesOfText(now.Shown)
	if len(wasShown) == 0 || len(nowShown) == 0 || max(len(wasShown), len(nowShown)) == 1 {
		return nil
	}
	// Comparing the real lines also finds those in which only a secret changes.
	if len(wasReal) != len(wasShown) || len(nowReal) != len(nowShown) {
		wasReal, nowReal = wasShown, nowShown
	}
	add := func(mark string, texts []string) {
		for _, text := range texts {
			lines = append(lines, mark+text)
		}
	}
	runs, shownTo := lcs.DiffLines(wasReal, nowReal), 0
	for i, run := range runs {
		from, next := max(shownTo, run.Start-contextLines), len(wasShown)
		if i > 0 && from > shownTo {
			lines = append(lines, "")
		}
		if i+1 < len(runs) {
			next = runs[i+1].Start
		}
		shownTo = min(run.End+contextLines, next)
		add(" ", wasShown[from:run.Start])
		add("-", wasShown[run.Start:run.End])
		add("+", nowShown[run.ReplStart:run.ReplEnd])
		add(" ", wasShown[run.End:shownTo])
	}
	return lines
}

func linesOfText(value any) []string {
	if text, isText := value.(string); isText {
		return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	}
	return nil
}
