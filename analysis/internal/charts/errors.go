package charts

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// FileError is a file for which Helm refuses to load a chart.
type FileError struct {
	Path   string // on disk, or as a member of an archive
	Line   int    // 1-based, or 0 if it is not known
	Reason string
}

// Error names the file with its chart's folder, as a subchart's files have the same names as its parent's.
func (e *FileError) Error() string {
	name := filepath.Base(filepath.Dir(e.Path)) + "/" + filepath.Base(e.Path)
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d: %s", name, e.Line, e.Reason)
	}
	return name + ": " + e.Reason
}

var (
	cannotLoad = lazyregexp.New(`(?s)^cannot load (\S+): (.*)`)
	yamlError  = lazyregexp.New(`(?s)^error converting YAML to JSON: yaml: (?:line (\d+): )?(.*)`)
	wrongType  = lazyregexp.New(`cannot unmarshal (\w+) into Go (?:struct field \w*\.(\S+)|value) of type`)
)

// loaderError explains an error of Helm's loader. One that names no file is about the metadata.
func (b *Bundle) loaderError(err error) *FileError {
	if m := cannotLoad.FindStringSubmatch(err.Error()); m != nil {
		return newFileError(b.PathOf(m[1]), m[2])
	}
	return newFileError(b.PathOf("Chart.yaml"), err.Error())
}

func newFileError(path, message string) *FileError {
	e := &FileError{Path: path, Reason: strings.TrimPrefix(message, "validation: ")}
	if m := yamlError.FindStringSubmatch(message); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Reason = m[2]
	} else if m := wrongType.FindStringSubmatch(message); m != nil && m[2] != "" {
		e.Reason = m[2] + " has the wrong type"
	} else if m != nil {
		e.Reason = "it is not a map of keys"
	}
	return e
}
