package check

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

const mask = "•••"

var (
	hclExtensions = []string{".tf", ".tofu", ".tfvars"}
	heredocStart  = lazyregexp.New(`<<-?([\w-]+)\s*$`)
	// hclLine matches what is plainly HCL. Any other line is masked as YAML, which keeps less of it.
	hclLine = lazyregexp.New(`^\s*([\w."-]+\s*=|[\w-]+(\s+"[^"]*")*\s*\{|[{\["\]})]|//)`)
	// In each of these, the first group is what stays and the second what is masked.
	hclValue  = lazyregexp.New(`(\bname\s*=\s*"[^"]*"|"[^"]*"\s*[=:{]|[A-Za-z_][\w-]*)|("(?:[^"\\]|\\.)*"?|#.*|//.*|\d[\w.]*)`)
	flagValue = lazyregexp.New(`((?:^|,)[^=,]*=)|((?:\\.|[^,\\])+)`)
	jsonValue = lazyregexp.New(`("(?:[^"\\]|\\.)*"\s*:|(?:^|,)[\w./\\\[\]-]+=)|("(?:[^"\\]|\\.)*"?|[^\s{}\[\],:"]+)`)
	// A literal may hold anything, so only the name at the start of a line stays.
	literalValue = lazyregexp.New(`(^[^=]*=)|(.+)`)
)

// lineSyntax says how the values on a line are told from its keys.
type lineSyntax int

const (
	yamlSyntax lineSyntax = iota
	hclSyntax
	flagSyntax
	jsonFlagSyntax
	literalFlagSyntax
)

// syntaxAt returns the syntax of the line at an offset of a file.
func syntaxAt(file string, text []byte, offset int) lineSyntax {
	line := source.LineAt(text, offset)
	switch extension := filepath.Ext(file); {
	case file == "--set-json":
		return jsonFlagSyntax
	case file == "--set-literal":
		return literalFlagSyntax
	case !filepath.IsAbs(file):
		return flagSyntax
	case slices.Contains(hclExtensions, extension) && hclLine.Match(text[line.Start:line.End]) && !endsInHeredoc(text[:line.Start]):
		return hclSyntax
	}
	return yamlSyntax
}

// endsInHeredoc reports whether some lines of HCL leave a heredoc open. They need not parse.
func endsInHeredoc(text []byte) bool {
	var delimiter []byte
	for line := range bytes.Lines(text) {
		if delimiter != nil {
			if bytes.Equal(bytes.TrimSpace(line), delimiter) {
				delimiter = nil
			}
		} else if start := heredocStart.FindSubmatch(line); start != nil {
			delimiter = start[1]
		}
	}
	return delimiter != nil
}

// maskLine returns the line on which at starts, with all values masked, and where at lies in it.
func maskLine(syntax lineSyntax, text []byte, at source.Range) (string, source.Range) {
	whole := source.LineAt(text, at.Start)
	line := string(text[whole.Start:whole.End])
	within := source.Range{Start: max(at.Start-whole.Start, 0), End: min(at.End, whole.End) - whole.Start}
	switch syntax {
	case flagSyntax:
		return maskMatches(flagValue, line, within)
	case jsonFlagSyntax:
		return maskMatches(jsonValue, line, within)
	case literalFlagSyntax:
		return maskMatches(literalValue, line, within)
	case hclSyntax:
		return maskMatches(hclValue, line, within)
	}
	return yamldoc.MaskLine(text, at)
}

// maskMatches masks what the second group of a pattern matches, and moves at along.
func maskMatches(pattern *lazyregexp.Regexp, line string, at source.Range) (string, source.Range) {
	var edits []source.Edit
	for _, match := range pattern.FindAllStringSubmatchIndex(line, -1) {
		if value := (source.Range{Start: match[4], End: match[5]}); !value.Empty() {
			edits = append(edits, source.Edit{Range: value, Text: mask})
			// A range within a value comes to stand for all of it.
			if value.Contains(at.Start) && at.Start < value.End {
				at.Start = value.Start
			}
			if value.Contains(at.End) && at.End > value.Start {
				at.End = value.End
			}
		}
	}
	masked, _ := source.Apply([]byte(line), edits) // matches never overlap
	return string(masked), source.Range{Start: shifted(at.Start, edits), End: shifted(at.End, edits)}
}

func shifted(offset int, edits []source.Edit) int {
	moved := offset
	for _, edit := range edits {
		if edit.End <= offset {
			moved += len(edit.Text) - (edit.End - edit.Start)
		}
	}
	return moved
}
