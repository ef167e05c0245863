package tool

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Absence says what it means if a path that a release names does not exist.
type Absence uint8

const (
	// Fails is for a path that the deploy tool looks up just where we do, and cannot do without.
	Fails Absence = iota
	// Skipped is for a file that the tool is told to do without.
	Skipped
	// MayBeElsewhere is for a path that the tool may look up in another folder, repository or revision.
	MayBeElsewhere
	// FailsIfMisspelt is like Fails if something of almost that name is there, and otherwise like MayBeElsewhere.
	FailsIfMisspelt
)

// SetChart gives a release its chart, which is named where the release is declared. If the
// chart is zero, missing or outside the boundary, the release gets none, and says why.
func (r *Reader) SetChart(rel *release.Release, chart release.ChartRef, absence Absence) {
	if chart.IsZero() {
		NotFollowed(rel, rel.ID.Declared, UnknownChart)
	}
	if chart.Path != "" && !r.LinksOnly() {
		_, err := r.Files.Stat(chart.Path)
		if !r.Boundary.Allows(r.Files, chart.Path) {
			err = errOutside
		}
		if err != nil {
			NotFollowed(rel, rel.ID.Declared, r.reportUnread(rel.ID.Declared, "the chart", chart.Path, err, absence))
			return
		}
	}
	rel.Chart = chart
}

// NotFollowed records something about a release, other than a layer, that goes unchecked.
func NotFollowed(rel *release.Release, at source.Span, cause *values.Cause) {
	rel.Unfollowed = append(rel.Unfollowed, release.Gap{Span: at, Cause: cause})
}

// unreadLayer returns the layer of a listed file that err kept from being read.
func (r *Reader) unreadLayer(file ValuesFile, err error) *release.Layer {
	name := filepath.Base(file.Path)
	if file.Absence == Skipped && errors.Is(err, fs.ErrNotExist) {
		empty := release.OpaqueLayer(file.At, name)
		empty.Opaque = r.whyNotAtHand(file.Path) != nil
		return empty
	}
	return release.UnreadLayer(file.At, name, r.reportUnread(file.At, name, file.Path, err, file.Absence))
}

// reportUnread reports a file or chart that cannot be read, and returns the cause.
func (r *Reader) reportUnread(at source.Span, name, path string, err error, absence Absence) *values.Cause {
	why, cause := "cannot be read", unreadFile
	switch _, tooLarge := errors.AsType[*source.TooLargeError](err); {
	case errors.Is(err, errOutside):
		why, cause = "lies outside the workspace", outsidePath
	case tooLarge:
		why = fmt.Sprintf("is larger than %d MiB", source.MaxFileSize>>20)
	case errors.Is(err, fs.ErrNotExist):
		if why, cause = "was not found", r.whyNotAtHand(path); cause != nil {
			break
		}
		cause = missingPath
		meant := r.similarPath(path)
		if absence == Fails || (absence == FailsIfMisspelt && meant != "") {
			r.ReportMissing(at, fmt.Sprintf("%s does not exist, so the release cannot be installed", name), meant)
			return cause
		}
	}
	r.Report(finding.Finding{
		Code: finding.MissingFile, Severity: finding.Information, Partial: true, Span: at,
		Message: fmt.Sprintf("%s %s, so this release is checked without it", name, why),
	})
	return cause
}

// RequirePath reports an error if a path that the deploy tool cannot do without is missing for good.
func (r *Reader) RequirePath(at source.Span, name, path string) {
	if !r.LinksOnly() && r.IsMissing(path) {
		r.reportUnread(at, name, path, fs.ErrNotExist, Fails)
	}
}

// IsMissing reports whether a path of the workspace does not exist, and will not be there at deploy time either.
func (r *Reader) IsMissing(path string) bool {
	if !r.Boundary.Allows(r.Files, path) {
		return false
	}
	_, err := r.Files.Stat(path)
	return errors.Is(err, fs.ErrNotExist) && r.whyNotAtHand(path) == nil
}

// ReportMissing reports that what is named at a place does not exist. meant may be "".
func (r *Reader) ReportMissing(at source.Span, message, meant string) {
	if meant != "" {
		message += ": did you mean " + meant + "?"
	}
	r.Report(finding.Finding{Code: finding.MissingFile, Severity: finding.Error, Span: at, Message: message})
}

var notCheckedOut = &values.Cause{Name: "folder that is not checked out", Cure: "run: git submodule update --init"}

// whyNotAtHand returns the cause if a missing path may well be there when the release is deployed, and otherwise nil.
func (r *Reader) whyNotAtHand(path string) *values.Cause {
	if scan.IsIgnored(r.Files, r.Root, path) {
		return ignoredPath
	}
	// Git keeps no empty folder, other than that of a submodule.
	dir, _ := r.existingPart(path)
	if entries, _ := r.Files.ReadDir(dir); len(entries) == 0 {
		return notCheckedOut
	}
	return nil
}

// existingPart splits a missing path into the deepest folder that exists and the name that is missing there.
func (r *Reader) existingPart(path string) (dir, missing string) {
	for dir = range scan.Upwards(path) {
		if r.Files.Exists(dir) {
			break
		}
		missing = filepath.Base(dir)
	}
	return dir, missing
}

// similarPath returns the name of the file or folder that the missing part of a path is a misspelling of, or "".
func (r *Reader) similarPath(path string) string {
	dir, missing := r.existingPart(path)
	entries, _ := r.Files.ReadDir(dir) // What cannot be listed gives no hint.
	var names []string
	for _, e := range entries {
		if rest := strings.TrimPrefix(path, filepath.Join(dir, missing)); r.Files.Exists(filepath.Join(dir, e.Name, rest)) {
			names = append(names, e.Name)
		}
	}
	return Misspelt(missing, names)
}

// Misspelt returns the only one of names that is a single slip away from name, or "".
// Names that differ in a digit, as app-v1 and app-v2 do, are different things.
func Misspelt(name string, names []string) string {
	const shortest = 3
	withoutDigits := func(s string) string {
		return strings.Join(strings.FieldsFunc(s, func(c rune) bool { return '0' <= c && c <= '9' }), "")
	}
	near := slices.DeleteFunc(slices.Clone(names), func(other string) bool {
		return !isOneSlipApart(strings.ToLower(name), strings.ToLower(other)) || withoutDigits(other) == withoutDigits(name)
	})
	if len(name) < shortest || len(near) != 1 {
		return ""
	}
	return near[0]
}

// isOneSlipApart reports whether a letter was dropped, added, mistyped or swapped with the next.
func isOneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	switch {
	case len(a) != len(b):
		return a[1:] == b
	case a == "" || a[1:] == b[1:]:
		return true
	}
	isSwapped := a[0] == b[1] && a[1] == b[0]
	return isSwapped && a[2:] == b[2:]
}
