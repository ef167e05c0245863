package analysis

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/change"
	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// DiffCause is a change of a release that makes a field differ.
type DiffCause struct {
	// Kind is "value", "default", "template", "appVersion", "chart", "release" or "unknown".
	Kind string
	// Key is the path of the value or default, or the name of the template within its chart.
	Key string
	// Path and Line say where it is written. Each may be zero, as for a chart that is not in the workspace.
	Path string
	Line int
	// Removed reports that it is gone. Path and Line are then those in the revision.
	Removed bool
}

var causeKinds = map[change.Kind]string{
	change.UserValue: "value", change.Default: "default", change.Template: "template", change.Target: "release", change.Unknown: "unknown",
}

// maxCauses bounds those of one field, which are all the changed values if none can be singled out.
const maxCauses = 20

func (c *Comparison) causesOf(ctx context.Context, comparison *change.Comparison, o change.Object, field change.Field) (all []DiffCause, err error) {
	causes, err := comparison.Causes(ctx, o, field.Path)
	for _, cause := range causes[:min(len(causes), maxCauses)] {
		d := DiffCause{Kind: causeKinds[cause.Kind], Key: string(phrase.Path(cause.Path))}
		switch {
		case cause.Kind == change.Template:
			d = causeInChart(comparison, o.Latest().File, field)
		case cause.At.File != "":
			d.Path, d.Line = cause.At.File, c.after.lineOf(cause.At)
		case cause.WasAt.File != "":
			d.Path, d.Line, d.Removed = cause.WasAt.File, c.before.lineOf(cause.WasAt), true
		}
		if isInChart := d.Kind != "value" && d.Kind != "release"; isInChart && !isInWorkspace(comparison.After.Instance(), d.Path) {
			d.Path, d.Line = "", 0
		}
		all = append(all, d)
	}
	return all, err
}

// isInWorkspace rules out a file in an archive or among the downloads.
func isInWorkspace(in *instance.Instance, file string) bool {
	return !charts.Packed(file) && in.Boundary.Allows(in.Files, file)
}

// causeInChart narrows a change of the chart down to one of its files, where the evidence points to one.
func causeInChart(comparison *change.Comparison, template string, field change.Field) DiffCause {
	was, now := comparison.Before.Instance().Chart, comparison.After.Instance().Chart
	if followsAppVersion(was, now, template, field) {
		return DiffCause{Kind: "appVersion"}
	}
	suspects := changedSharedFiles(was, now)
	if differs(was, now, template) {
		suspects = append(suspects, template)
	}
	if len(suspects) > 1 {
		suspects = slices.DeleteFunc(suspects, func(name string) bool { return !changesLikeField(was, now, name, field) })
	}
	if len(suspects) != 1 {
		return DiffCause{Kind: "chart"}
	}
	file, _, exists := now.File(suspects[0])
	_, name, _ := strings.Cut(suspects[0], "/")
	return DiffCause{Kind: "template", Key: name, Path: file, Removed: !exists}
}

var wordOfChange = lazyregexp.New(`\w[\w.-]+\w`)

// changesLikeField reports whether a file gains and loses the words that a field does, of which there must be some.
func changesLikeField(was, now *charts.Chart, name string, field change.Field) bool {
	_, old, _ := was.File(name)
	_, current, _ := now.File(name)
	gained, lost := wordsOnlyIn(field.Now, field.Was), wordsOnlyIn(field.Was, field.Now)
	growth := func(word string) int { return bytes.Count(current, []byte(word)) - bytes.Count(old, []byte(word)) }
	return len(gained)+len(lost) > 0 &&
		!slices.ContainsFunc(gained, func(word string) bool { return growth(word) <= 0 }) &&
		!slices.ContainsFunc(lost, func(word string) bool { return growth(word) >= 0 })
}

func wordsOnlyIn(value, other any) []string {
	shared := map[string]bool{}
	for _, word := range wordOfChange.FindAllString(yamlOf(other), -1) {
		shared[word] = true
	}
	return slices.DeleteFunc(wordOfChange.FindAllString(yamlOf(value), -1), func(word string) bool { return shared[word] })
}

func followsAppVersion(was, now *charts.Chart, template string, field change.Field) bool {
	old, current := appVersionOf(was, template), appVersionOf(now, template)
	isChanged := old != "" && old != current
	return isChanged && field.Was != nil && strings.ReplaceAll(fmt.Sprint(field.Was), old, current) == fmt.Sprint(field.Now)
}

func appVersionOf(c *charts.Chart, template string) string {
	for _, part := range slices.Backward(c.Parts) {
		if strings.HasPrefix(template, part.Name+"/") {
			return strings.TrimPrefix(part.Helm.AppVersion(), "v")
		}
	}
	return ""
}

func differs(was, now *charts.Chart, name string) bool {
	_, old, _ := was.File(name)
	_, current, _ := now.File(name)
	return !bytes.Equal(old, current)
}

// changedSharedFiles returns the helpers and data files that differ. Any template may use them.
func changedSharedFiles(was, now *charts.Chart) (names []string) {
	seen := map[string]bool{} // A subchart may be used under several aliases.
	for _, part := range slices.Concat(now.Parts, was.Parts) {
		for file := range part.Bundle.Files {
			name, own := part.Name+"/"+file, part.Helm.Name()+"/"+file
			if isSharedFile(file) && !seen[own] && differs(was, now, name) {
				seen[own], names = true, append(names, name)
			}
		}
	}
	return names
}

func isSharedFile(file string) bool {
	folder, _, isInFolder := strings.Cut(file, "/")
	if folder == "templates" {
		return strings.HasPrefix(path.Base(file), "_")
	}
	return isInFolder && !slices.Contains([]string{"charts", "ci", "crds", "tests"}, folder)
}
