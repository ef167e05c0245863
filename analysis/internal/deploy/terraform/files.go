package terraform

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// fileRead is a call of file or templatefile.
type fileRead struct {
	path       string // absolute; it may have holes
	named      *value // the argument that names it
	isTemplate bool
}

func (ev *evaluator) fileFunction(c call, e *hclsyntax.FunctionCallExpr, in env) *value {
	arity := 1
	if c.name == "templatefile" || c.name == "fileset" {
		arity++
	}
	if len(c.args) != arity {
		return failure(c.at)
	}
	named := c.args[0]
	name := ev.textOf(named)
	if name == nil || named.secret || strings.HasPrefix(name.String(), "~") {
		return c.unknown()
	}
	read := &fileRead{path: release.Resolve(ev.rootDir, name.String()), named: named, isTemplate: c.name == "templatefile"}
	switch {
	case c.name == "file":
		return ev.fileText(c, read)
	case c.name == "templatefile":
		return ev.renderFile(c, read, in, e.Range().Start.Byte)
	case name.HasHole():
		return c.unknown()
	case c.name == "abspath":
		return computed(cty.StringVal(filepath.ToSlash(read.path)), c.at, named)
	case !ev.allows(read.path):
		return unknown(c.at, unreadFile)
	case c.name == "fileset":
		return ev.fileSet(c, read.path)
	case c.name == "fileexists":
		ev.dependOn(read.path)
		return computed(cty.BoolVal(ev.reader.Files.Exists(read.path)), c.at)
	}
	ev.dependOn(read.path)
	data, err := ev.reader.Files.ReadBytes(read.path, source.MaxFileSize)
	if err != nil {
		return unread(c, read, err)
	}
	result := fmt.Sprintf("%x", sha256.Sum256(data))
	if c.name == "filebase64" {
		result = base64.StdEncoding.EncodeToString(data)
	}
	ev.fileSteps += len(data) / itemSize
	return computed(cty.StringVal(result), c.at)
}

// unread returns the result of a call that cannot read its file.
func unread(c call, read *fileRead, err error) *value {
	v := unknown(c.at, unreadFile)
	if errors.Is(err, fs.ErrNotExist) {
		v.failed, v.missing = true, read
	}
	return v
}

// fileText returns the text of a file, which is unknown if it cannot be read.
func (ev *evaluator) fileText(c call, read *fileRead) *value {
	var v *value
	if !embedded.HasHole(read.path) {
		ev.reads.addFile(read.path)
	}
	if embedded.HasHole(read.path) {
		v = c.unknown()
	} else if f, err := ev.read(read.path); err != nil {
		v = unread(c, read, err)
	} else {
		v = ev.wholeText(f, c.at)
	}
	v.file = read
	return v
}

func (ev *evaluator) wholeText(f *file, at source.Span) *value {
	if cause := tool.WhyUnreadable(f.Bytes); cause != nil {
		return unknown(at, cause)
	}
	if !utf8.Valid(f.Bytes) {
		return unknown(at, failedExpression)
	}
	ev.fileSteps += len(f.Bytes) / (itemSize * itemSize)
	return computed(cty.StringVal(f.String()), at)
}

// renderFile returns the result of templatefile. offset is that of the call.
func (ev *evaluator) renderFile(c call, read *fileRead, caller env, offset int) *value {
	raw, arguments := ev.fileText(c, read), c.args[1]
	if !raw.IsKnown() {
		return raw
	}
	e := parseTemplate(ev.reader.Parses, ev.files[read.path])
	if e == nil || caller.templateFile != nil {
		return unknown(c.at, failedExpression).changed(func(v *value) { v.file = read })
	}
	in := env{scope: caller.scope, iteration: fmt.Sprintf("%s/%s:%d", caller.iteration, c.at.File, offset), templateFile: e}
	for _, reference := range e.Variables() {
		if name := reference.RootName(); in.bound(name) == nil {
			at := spanOf(reference.SourceRange())
			in = in.bind(name, index(arguments, computed(cty.StringVal(name), at), at))
		}
	}
	return ev.eval(e, in)
}

func (ev *evaluator) fileSet(c call, dir string) *value {
	pattern, known := text(c.args[1].Value)
	if !known {
		return c.unknown()
	}
	base, rest := doublestar.SplitPattern(pattern)
	names := []cty.Value{}
	var visit func(folder string, depth int)
	visit = func(folder string, depth int) {
		for _, e := range ev.list(folder) {
			path := filepath.Join(folder, e.Name)
			reachesDeeper := strings.Contains(rest, "**") || depth < strings.Count(rest, "/")
			if ev.fileSteps++; e.Type.IsDir() && reachesDeeper && !ev.isExhausted() {
				visit(path, depth+1)
			} else if !e.Type.IsDir() && doublestar.MatchUnvalidated(rest, relative(filepath.Join(dir, base), path)) {
				names = append(names, cty.StringVal(relative(dir, path)))
			}
		}
	}
	switch visit(filepath.Join(dir, base), 0); {
	case ev.isExhausted():
		return unknown(c.at, tooManySteps)
	case !ev.allows(filepath.Join(dir, base)):
		return unknown(c.at, unreadFile)
	case len(names) == 0:
		return computed(cty.SetValEmpty(cty.String), c.at)
	}
	return computed(cty.SetVal(names), c.at)
}
