package helmfile

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A value of an environment is unread if no template of the workspace names its key. That goes by the
// text alone, so it holds for each branch and environment, and for each state file that shares the values.

const helperNames = "_*.tpl"

// Templates indexes the names that helmfile's templates read.
var Templates = tool.Tool{
	Name: "helmfile's templates", FileNames: []string{"*" + templateExtension, helperNames}, ReadsValues: true,
	Takes: func(path string, _ []byte) bool {
		isChartHelper := filepath.Ext(path) != templateExtension && strings.Contains(filepath.ToSlash(path), "/templates/")
		return !isChartHelper
	},
	Read: offerNames,
}

// A template reads all of a value, as b in .Values.a.b, or steps through it, as a. readsAll stands for any name.
func wholeKey(name string) tool.Key { return tool.Key{Kind: "helmfile value that is read", Name: name} }

func stepKey(name string) tool.Key { return tool.Key{Kind: "helmfile map that is read", Name: name} }

var readsAll = wholeKey("*")

var (
	keyName       = lazyregexp.New("[.\"`]([\\w-]+)")
	plainKey      = lazyregexp.New(`^[\w-]+$`)
	conditionPath = lazyregexp.New(`condition: *["']?([\w.-]+)`)
	// namedLookup matches a use of all the values that names what it wants, as in: .Values | get "a.b"
	namedLookup = lazyregexp.New(`Values\s*\|\s*(?:get|getOrNil|dig) +"|\b(?:index|hasKey) +[$.\w]*Values +"|\b(?:get|getOrNil|dig) +(?:(?:"[^"]*"|\w+) +)+[$.\w]*Values\b`)
	// wholeUse matches what may read any value.
	wholeUse = lazyregexp.New(`[."](?:(?:State)?Values|Environment)(?:[^.\w]|$)|\btpl\b`)
)

func offerNames(r *tool.Reader, text []byte) {
	if r.LinksOnly() {
		for key := range namesIn(string(text)) {
			r.Offer(key, "")
		}
	}
}

func namesIn(text string) map[tool.Key]bool {
	code := strings.Join(embedded.GoTemplate.Actions(text), " ")
	if strings.Contains(code, `"{{"`) || strings.Contains(code, "`{{`") {
		code = text // The text between the actions is a template too.
	}
	for _, m := range conditionPath.FindAllStringSubmatch(text, -1) {
		code += " ." + m[1]
	}
	keys := map[tool.Key]bool{}
	for _, m := range keyName.FindAllStringSubmatchIndex(code, -1) {
		if name := code[m[2]:m[3]]; strings.HasPrefix(code[m[3]:], ".") {
			keys[stepKey(name)] = true
		} else {
			keys[wholeKey(name)] = true
		}
	}
	if wholeUse.MatchString(namedLookup.ReplaceAllString(code, "")) {
		keys[readsAll] = true
	}
	return keys
}

func (s *state) reportUnreadValues() {
	if s.LinksOnly() {
		return
	}
	listed := sync.OnceValue(s.namesInListedFiles)
	isNamed := func(key tool.Key) bool { return s.Workspace.IsOffered(key) || listed()[key] }
	var visit func(*values.Node)
	visit = func(table *values.Node) {
		for _, n := range table.Children {
			switch {
			case !plainKey.MatchString(n.KeyText) || isReused(n) || isNamed(wholeKey(n.KeyText)):
			case !isNamed(stepKey(n.KeyText)):
				s.Report(finding.Finding{
					Code: finding.UnreadEnvironmentValue, Severity: finding.Warning, Span: n.KeySpan(),
					Message: fmt.Sprintf("no template reads %s, and helmfile does not pass it to a chart: list it in the values of a release", phrase.Path(n.Path())),
				})
			case tool.Is(n, values.Object):
				visit(n)
			}
		}
	}
	for _, l := range s.layers {
		if s.IsAskedAbout(l.Span().File) && !isNamed(readsAll) {
			visit(l.Root)
		}
	}
}

// isReused reports whether a key is also written for another place, by way of an alias or a template.
func isReused(n *values.Node) bool {
	isPrinted := n.KeySpan().File != n.Parent.File
	if n.Aliased || n.Merged || isPrinted {
		return true
	}
	return n.Parent.Origin != nil || slices.ContainsFunc(n.Children, func(child *values.Node) bool { return child.Aliased })
}

// namesInListedFiles returns what the templates of the state read. The index lacks those that Git ignores, or that lie outside the workspace folders.
func (s *state) namesInListedFiles() map[tool.Key]bool {
	keys, paths := map[tool.Key]bool{}, slices.Clone(s.inputs)
	for _, n := range s.list("releases") {
		e := s.entry(n)
		for _, item := range slices.Concat(e.items("valuesTemplate"), e.items("values"), e.items("secrets")) {
			paths = append(paths, release.Resolve(s.dir, e.fileName(item)))
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		if filepath.Ext(path) != templateExtension {
			continue
		}
		text, err := s.Read(path)
		maps.Copy(keys, namesIn(string(text)))
		// What cannot be read here may read anything.
		keys[readsAll] = keys[readsAll] || (err != nil && !s.isAbsent(path))
	}
	for _, helpers := range s.helpers {
		maps.Copy(keys, namesIn(strings.Join(helpers, "\n")))
	}
	return keys
}

// isAbsent reports whether a path is known, and nothing will be there.
func (s *state) isAbsent(path string) bool {
	return !embedded.HasHole(path) && !strings.Contains(path[len(filepath.VolumeName(path)):], ":") && s.IsMissing(path)
}
