package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A row is one line of what changes in a release, before it is escaped. Text and Markdown print the same rows.
type row struct {
	kind   rowKind
	indent int
	text   string
	causes []string // of a causeRow, which has no text
	// gist, if it is set, is the text without a detail that may differ within a group.
	gist string
}

type rowKind uint8

const (
	plainRow rowKind = iota
	objectRow
	addedRow
	removedRow
	causeRow
	noteRow
	gapRow // says what was not compared
)

// The indentation of the rows.
const (
	objectIndent = 0
	fieldIndent  = 2
	valueIndent  = 4
)

// maxValueRows bounds the lines of one value or added object.
const maxValueRows = 80

func (r releaseChange) rows() (rows []row) {
	// Objects whose fields change alike share their rows.
	var titles, bodies [][]row
	for _, o := range slices.SortedStableFunc(slices.Values(r.Objects), byUrgency) {
		body := o.body()
		if o.Change == "changed" && len(body) == 0 {
			continue
		}
		i := slices.IndexFunc(bodies, func(other []row) bool { return slices.EqualFunc(body, other, sameRow) })
		if i < 0 {
			i, titles, bodies = len(bodies), append(titles, nil), append(bodies, body)
		}
		titles[i] = append(titles[i], o.titleRow())
	}
	for i := range bodies {
		rows = slices.Concat(rows, titles[i], bodies[i])
	}
	rows = append(rows, r.minorRows()...)
	for _, reason := range r.NotCompared {
		rows = append(rows, row{kind: gapRow, text: "Not compared: " + reason + "."})
	}
	return rows
}

// byUrgency puts what is lost first, and the long bodies of new objects last.
func byUrgency(a, b objectChange) int {
	order := []string{"removed", "changed", "added"}
	return slices.Index(order, a.Change) - slices.Index(order, b.Change)
}

func sameRow(a, b row) bool {
	return a.kind == b.kind && a.indent == b.indent && a.text == b.text && slices.Equal(a.causes, b.causes)
}

func (o objectChange) title() string {
	if o.Namespace != "" {
		return o.Kind + " " + o.Namespace + "/" + o.Name
	}
	return strings.TrimSpace(o.Kind + " " + o.Name)
}

func (o objectChange) titleRow() row {
	switch o.Change {
	case "added":
		return row{kind: addedRow, indent: objectIndent, text: o.title() + " is added"}
	case "removed":
		return row{kind: removedRow, indent: objectIndent, text: o.title() + " is removed"}
	}
	return row{kind: objectRow, indent: objectIndent, text: o.title()}
}

// body lists the fields below their causes.
func (o objectChange) body() (rows []row) {
	fields := slices.DeleteFunc(slices.Clone(o.Fields), func(f fieldChange) bool { return f.Minor != "" })
	for len(fields) > 0 {
		var causes []string
		first := fields[0]
		for _, cause := range first.Causes {
			causes = append(causes, cause.String())
		}
		if len(causes) > 0 {
			rows = append(rows, row{kind: causeRow, indent: fieldIndent, causes: causes})
		}
		hasTheseCauses := func(f fieldChange) bool { return slices.Equal(f.Causes, first.Causes) }
		for _, f := range fields {
			if hasTheseCauses(f) && o.showsFields() {
				rows = append(rows, f.rows()...)
			}
		}
		fields = slices.DeleteFunc(fields, hasTheseCauses)
	}
	return rows
}

func (o objectChange) showsFields() bool {
	isNewCRD := o.Change == "added" && o.Kind == "CustomResourceDefinition"
	return o.Change != "removed" && !isNewCRD
}

func (f fieldChange) rows() []row {
	name := row{indent: fieldIndent, text: f.Field}
	switch {
	case f.Field == "":
		return cut(valueRows(addedRow, fieldIndent, f.afterYAML))
	case f.lines != nil:
		return append([]row{name}, cut(lineRows(f.lines))...)
	case f.beforeYAML == f.afterYAML:
		name.text += " changes; its content is hidden"
		return []row{name}
	case f.Order:
		name.text += " changes its order"
	}
	return slices.Concat([]row{name}, cut(valueRows(removedRow, valueIndent, f.beforeYAML)), cut(valueRows(addedRow, valueIndent, f.afterYAML)))
}

func valueRows(kind rowKind, indent int, yaml string) (rows []row) {
	for line := range strings.Lines(yaml) {
		rows = append(rows, row{kind: kind, indent: indent, text: strings.TrimSuffix(line, "\n")})
	}
	return rows
}

func lineRows(lines []string) (rows []row) {
	kinds := map[byte]rowKind{'-': removedRow, '+': addedRow, ' ': plainRow}
	for _, line := range lines {
		if line == "" {
			rows = append(rows, row{kind: noteRow, indent: valueIndent, text: "..."})
		} else {
			rows = append(rows, row{kind: kinds[line[0]], indent: valueIndent, text: line[1:]})
		}
	}
	return rows
}

func cut(rows []row) []row {
	if len(rows) <= maxValueRows {
		return rows
	}
	note := fmt.Sprintf("... and %s, which --format json has", Count(len(rows)-maxValueRows, "more line"))
	return append(rows[:maxValueRows], row{kind: noteRow, indent: rows[0].indent, text: note})
}

// minorRows sums up the fields that are folded.
func (r releaseChange) minorRows() (rows []row) {
	titles := map[string][]string{}
	var restarted []string
	for _, o := range r.Objects {
		for _, f := range o.Fields {
			if f.Minor != "" && !slices.Contains(titles[f.Minor], o.title()) {
				titles[f.Minor] = append(titles[f.Minor], o.title())
			}
		}
		if o.restartsForMinorFields() {
			restarted = append(restarted, o.title())
		}
	}
	note := func(format string, titles []string) {
		if len(titles) > 0 {
			rows = append(rows, row{kind: noteRow, text: fmt.Sprintf(format, some(titles))})
		}
	}
	if n := len(titles["version"]); n > 0 {
		rows = append(rows, row{kind: noteRow, text: "Version labels change in " + Count(n, "object") + ".", gist: "Version labels change."})
	}
	if slices.Equal(titles["checksum"], restarted) {
		note("A checksum changes in %s, which restarts the pods.", restarted)
	} else {
		note("A checksum changes in %s.", titles["checksum"])
		note("That alone restarts the pods of %s.", restarted)
	}
	note("The schema changes in %s.", titles["schema"])
	return rows
}

func (o objectChange) restartsForMinorFields() bool {
	inPod := slices.DeleteFunc(slices.Clone(o.Fields), func(f fieldChange) bool { return !strings.HasPrefix(f.Field, "spec.template.") })
	isWorkload := slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet"}, o.Kind)
	return isWorkload && len(inPod) > 0 && !slices.ContainsFunc(inPod, func(f fieldChange) bool { return f.Minor == "" })
}

// some lists the first few of the words.
func some(words []string) string {
	const named = 3
	if len(words) > named+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:named], ", "), len(words)-named)
	}
	return strings.Join(words, ", ")
}

func (c changeCause) String() string {
	text := map[string]string{
		"value":      c.Key,
		"default":    "the chart's default for " + c.Key,
		"template":   "the chart's " + c.Key,
		"appVersion": "the chart's appVersion",
		"chart":      "the chart's templates or files",
		"release":    "the release's name, namespace or target",
		"unknown":    c.Key + ", which is not known on one side",
	}[c.Kind]
	if c.Kind == "template" {
		text, c.Path = cmp.Or(c.Path, text), ""
	}
	if c.Removed {
		text = "removing " + text
	}
	if c.Path != "" {
		text += " (" + place(c.Path, c.Line) + ")"
	}
	return text
}

func place(path string, line int) string {
	if line == 0 {
		return path
	}
	return fmt.Sprintf("%s:%d", path, line)
}
