package check

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// IsSilenced reports whether the settings of a file, or a comment, switch off a finding of one of its releases.
func (s *Snapshot) IsSilenced(links *instance.Links, f finding.Finding) bool {
	text, _ := s.Text(f.File) // A finding about a whole release has no file.
	return isSilenced(f, links.Config, text)
}

// isSilenced reports whether the settings or a comment switch a finding off. text is that of its file.
func isSilenced(f finding.Finding, settings *config.Config, text []byte) bool {
	return settings.Severity(f.Code, f.File, f.Path) == "off" || isIgnored(text, f.Start, f.Code)
}

var (
	ignoreComment = lazyregexp.New(`(?:#|//|/\*)\s*valuesls:\s*ignore=([a-z-]+(?:\s*,\s*[a-z-]+)*)`)
	commentLine   = lazyregexp.New(`^\x{feff}?\s*(#|//|\{\{-?\s*/\*)`)
)

// isIgnored looks for a comment beside the line at offset, and among the comment lines right above it:
//
//	# valuesls: ignore=unread-key, loose-number
//	replicas: "3"
func isIgnored(text []byte, offset int, code string) bool {
	if offset > len(text) {
		return false
	}
	line := source.LineAt(text, offset)
	for !ignores(text[line.Start:line.End], code) {
		if line.Start == 0 {
			return false
		}
		if line = source.LineAt(text, line.Start-1); !commentLine.Match(text[line.Start:line.End]) {
			return false
		}
	}
	return true
}

func ignores(line []byte, code string) bool {
	match := ignoreComment.FindSubmatch(line)
	return match != nil && slices.Contains(strings.Fields(strings.ReplaceAll(string(match[1]), ",", " ")), code)
}
