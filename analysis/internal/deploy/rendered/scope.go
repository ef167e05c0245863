// Package rendered turns the Go templates of deploy tools into documents and layers.
// A value that a template prints from its data keeps the place where it was written, and is edited there.
package rendered

import (
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/cache"
	"github.com/valuesls/valuesls/analysis/internal/deploy/embedded"
	"github.com/valuesls/valuesls/analysis/internal/deploy/tool"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Scope is all that a template may read.
type Scope struct {
	Reader *tool.Reader
	Tool   gotemplate.Tool
	Data   *Data
	// Dir is where the paths that a template names begin.
	Dir               string
	Helpers           []string
	AllowsMissingKeys bool
	Branch            *Branch
	// Evaluate, unless it is nil, takes the place of Go's template language.
	Evaluate func(text string) []gotemplate.Piece
	// IsShared, unless it is nil, reports whether the deploy tool's own fields may read a key of the data. No edit changes such a value.
	IsShared func(key string) bool

	outputs *sync.Map // by template, or nil if none are kept
}

// output is the result of a template. It is shared, and must not be changed.
type output struct {
	gotemplate.Result
	digest uint64 // of the result, or zero if it is not to be kept
}

var (
	seed    = maphash.MakeSeed()
	results = cache.NewTable[uint64, output]()
	// runaways holds when a template last passed a limit, which would take seconds again for each environment.
	runaways = cache.NewTable[uint64, time.Time]()
)

// runawayPause is how long such a template is not run with other data. The data may have been the cause, and may get corrected.
const runawayPause = time.Minute

// maxRounds is how often a template is run again with the files that it asks for.
const maxRounds = 8

func (s Scope) run(text string) output {
	if s.outputs == nil {
		return s.evaluate(text)
	}
	out, known := s.outputs.Load(text)
	if !known {
		out = s.evaluate(text)
		s.outputs.Store(text, out)
	}
	return out.(output)
}

func (s Scope) evaluate(text string) output {
	if s.Evaluate != nil {
		return output{Result: gotemplate.Result{Pieces: s.Evaluate(text)}}
	}
	job := gotemplate.Job{
		Tool: s.Tool, Text: text, Helpers: s.Helpers, Data: s.Data.fields(nil),
		AllowsMissingKeys: s.AllowsMissingKeys, Files: map[string]gotemplate.File{}, Taken: s.Branch.takenIn(text),
	}
	for round := 1; ; round++ {
		out := s.runJob(job)
		if len(out.Wants) == 0 || round == maxRounds {
			s.Branch.meet(text, out.Branches)
			return out
		}
		for _, name := range out.Wants {
			job.Files[name] = s.file(name)
		}
	}
}

func (s Scope) runJob(job gotemplate.Job) output {
	failed := func(cause *values.Cause) output { return output{Result: gotemplate.Result{Failure: cause}} }
	key, textKey := hash(job), maphash.String(seed, job.Text)
	if out, known := results.Get(key); known {
		return out
	}
	if when, ranAway := runaways.Get(textKey); ranAway && time.Since(when) < runawayPause {
		return failed(gotemplate.PastLimit)
	}
	if s.Reader.Choices.RunTemplate == nil {
		return failed(embedded.TemplateAction)
	}
	result, err := s.Reader.Choices.RunTemplate(job)
	if err != nil {
		return failed(embedded.TemplateAction) // The render of the chart reports a worker that does not start.
	}
	const pieceSize = 128
	size := 0
	for i, p := range result.Pieces {
		result.Pieces[i].Cause = intern(p.Cause)
		size += pieceSize + len(p.Text)
	}
	if result.Failure = intern(result.Failure); result.Failure == intern(gotemplate.PastLimit) {
		runaways.Put(textKey, time.Now(), 0)
	}
	out := output{result, digestOf(result)}
	results.Put(key, out, size)
	return out
}

// digestOf is the same for like results. Many environments and branches give one text, which is then parsed once.
func digestOf(result gotemplate.Result) uint64 {
	var sum maphash.Hash
	sum.SetSeed(seed)
	maphash.WriteComparable(&sum, [...]any{result.Failure, result.Line})
	for _, p := range result.Pieces {
		maphash.WriteComparable(&sum, [...]any{p.Range, p.Copied, p.Text, p.Cause, p.IsBlock, p.From == nil, len(p.From)})
		for _, step := range p.From {
			maphash.WriteComparable(&sum, step)
		}
	}
	return sum.Sum64()
}

// hash is the same for jobs that differ only in the order of their fields and files.
func hash(job gotemplate.Job) uint64 {
	sum := maphash.Comparable(seed, [...]any{job.Tool, job.Text, job.AllowsMissingKeys, fmt.Sprint(job.Taken), strings.Join(job.Helpers, "\x00")})
	for _, field := range job.Data {
		sum += maphash.Comparable(seed, [...]string{strings.Join(field.Path, "\x00"), field.JSON})
	}
	for name, file := range job.Files {
		sum += maphash.Comparable(seed, [...]any{name, file})
	}
	return sum
}

var causes sync.Map

// intern returns the one pointer for a cause, of which the worker sends copies. cause may be nil.
func intern(cause *values.Cause) *values.Cause {
	if cause == nil {
		return nil
	}
	known, _ := causes.LoadOrStore(*cause, cause)
	return known.(*values.Cause)
}

var (
	outsideFile = &values.Cause{Name: "file outside the workspace that a template reads"}
	unreadFile  = &values.Cause{Name: "file that a template reads and that cannot be read", Cure: "make it a readable file of at most 5 MiB"}
)

func (s Scope) file(name string) gotemplate.File {
	r, path := s.Reader, release.Resolve(s.Dir, filepath.FromSlash(name))
	if !r.Boundary.Allows(r.Files, path) {
		return gotemplate.File{Cause: outsideFile}
	}
	r.DependOn(path)
	info, err := r.Files.Stat(path)
	if errors.Is(err, fs.ErrNotExist) || info.Type.IsDir() {
		return gotemplate.File{IsDir: err == nil}
	}
	text, err := r.Read(path)
	if err != nil {
		return gotemplate.File{Cause: unreadFile}
	}
	return gotemplate.File{Text: string(text), IsFile: true, Cause: tool.WhyUnreadable(text)}
}

// originOf returns the part of the data that a template prints and adds nothing to, or nil.
func (s Scope) originOf(template string) *Data {
	if pieces := s.run(template).Pieces; len(pieces) == 1 && len(pieces[0].From) > 0 {
		return s.Data.At(pieces[0].From...)
	}
	return nil
}
