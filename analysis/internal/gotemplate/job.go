// Package gotemplate evaluates the Go templates of deploy tools, and tells where each part of the output comes from.
// What depends on a program, the environment or a file that it is not given is unknown, and the rest is still worked out.
//
// A template can loop for ever or exhaust memory, so only a worker may call [Run].
package gotemplate

import (
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Runner runs a job in a worker. It fails if the worker does. A limit that the job passes is part of the result.
type Runner func(Job) (Result, error)

// Tool decides which functions a template has beside sprig's, and the type of a whole number.
type Tool uint8

// The tools.
const (
	Helmfile Tool = iota
	ArgoCD
)

// Job is a template with all that it may read.
type Job struct {
	Tool Tool
	Text string
	// Helpers are further templates, whose definitions Text may use.
	Helpers []string
	Data    []Field
	// Files answers the Wants of an earlier result.
	Files map[string]File
	// Taken lists the Branches of an earlier result that are to be taken.
	Taken []int
	// AllowsMissingKeys reports that the tool takes a missing key for nil, and not for an error.
	AllowsMissingKeys bool
}

// Field is a part of a template's data. In its JSON, an unknown value is an object with [UnknownKey].
type Field struct {
	Path []string // empty for all of the data
	JSON string
}

// UnknownKey is the key under which a map that stands for an unknown value holds its [values.Cause]. Its other entries are known.
const UnknownKey = "\x00unknown"

// File is what lies at a path that a template names.
type File struct {
	Text          string
	IsFile, IsDir bool
	Cause         *values.Cause // why it cannot be told, or nil
}

// Result is the output of a template.
type Result struct {
	Pieces []Piece
	// Wants lists the files that the template asked for and the job lacks. They were taken to be unknown.
	Wants []string
	// Branches holds the offset of each branch that was skipped because its condition is unknown.
	Branches []int
	// Failure is why there is no output, or nil.
	Failure *values.Cause
	// Line is that of the syntax error, from 1, or zero if there is none.
	Line int
}

// Piece is a run of the output.
type Piece struct {
	// Range is the text, action or block of the template that wrote it.
	source.Range
	// Copied reports that the output is that range as it stands. Otherwise it is Text, unless there is a Cause.
	Copied bool
	Text   string
	Cause  *values.Cause
	// IsBlock reports that an unknown piece stands for a condition or a loop.
	IsBlock bool
	// From is the path in the data of the value that was printed, if there is one.
	From values.Path
}

// Why a template, or a part of it, has no output.
var (
	SyntaxError = &values.Cause{Name: "template that does not parse", Cure: "correct it"}
	PastLimit   = &values.Cause{Name: "template that passes a limit on time, memory or depth", Cure: "look for a loop or a recursion without end"}

	failedAction = &values.Cause{Name: "template action that fails", Cure: "render it with the deploy tool to see why"}
	missingKey   = &values.Cause{Name: "key that a template reads and nothing sets", Cure: "set it in the repository, or correct its name"}
	unreadFile   = &values.Cause{Name: "file that a template reads and that is not at hand"}
	notFollowed  = &values.Cause{Name: "template function that is not followed"}
	environment  = &values.Cause{Name: "environment variable"}
	program      = &values.Cause{Name: "output of a program"}
	changing     = &values.Cause{Name: "template function whose result changes"}
	secretStore  = &values.Cause{Name: "secret in a vault", Encrypted: true}
)
