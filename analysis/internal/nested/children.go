package nested

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/valuesls/valuesls/analysis/internal/deploy"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/release"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// children is what the output of one parent declares. It is immutable.
type children struct {
	all      []child
	findings []finding.Finding
	gaps     []release.Gap

	// mapper can read the output again, for as long as the parent's files stay as they are. It is nil if there is no output.
	mapper *mapper
	// parentFiles holds the parent's layers, and needed the files that the readers asked for.
	parentFiles, needed versions
	// consulted lists those of the needed files that are more than values, such as the evidence for a version of Helm.
	consulted []string
}

type child struct {
	*release.Release
	files  []string // in which it is written
	listed []string // the values files among them
}

// parentKey holds all that decides a parent's output.
type parentKey struct {
	instance.Key
	render, workspace uint64
}

func (s *Snapshot) childrenOf(ctx context.Context, links *instance.Links, parent *release.Release) (*children, error) {
	in := s.files.Load(links, parent, instance.Fresh)
	if in.Chart == nil {
		return &children{}, nil // Checking the parent says why.
	}
	key := parentKey{links.KeyOf(parent), s.tracer.Fingerprint(in), s.files.Fingerprint()}
	known, ok := s.children.Get(key)
	var found *children
	switch {
	case !ok || !known.parentFiles.areCurrent(s.files.Files):
		var err error
		if found, err = s.findChildren(ctx, links, in); err != nil {
			return nil, err
		}
	case known.needed.areCurrent(s.files.Files):
		return known, nil
	default:
		found = known.refreshed(s.files)
	}
	if isTrial := len(s.edited) > 0; !isTrial { // Nobody asks again about the edits of a fix that is verified.
		s.children.Put(key, found, found.size())
	}
	return found, nil
}

// findChildren renders a parent, and reads its output while tracing it.
func (s *Snapshot) findChildren(ctx context.Context, links *instance.Links, parent *instance.Instance) (*children, error) {
	out, err := renderOutput(ctx, s.tracer, parent)
	if err != nil || len(out.text) == 0 {
		return &children{}, err
	}
	m := newMapper(s.files, links, out)
	var tracing errgroup.Group
	tracing.Go(func() (err error) {
		m.origins, err = out.trace(ctx, s.tracer)
		return err
	})
	read := m.read()
	if err := tracing.Wait(); err != nil {
		return nil, err
	}
	return m.children(read), nil
}

func (c *children) size() int {
	const bytesPerByte = 30
	if c.mapper == nil {
		return 0
	}
	return bytesPerByte * len(c.mapper.text)
}

// outputName is the file that the readers take the output for. It is never written, and never shown.
const outputName = "valuesls-output.yaml"

// read lets the deploy tools' readers read the output.
func (m *mapper) read() *deploy.Output {
	return m.files.Finder().ReadOutput(m.files.Files, m.path, m.text)
}

// children moves all that the readers returned to the user's files.
func (m *mapper) children(result *deploy.Output) *children {
	found := &children{
		mapper: m, parentFiles: versionsOf(m.files.Files, filesOf(m.layers)),
		needed: versionsOf(m.files.Files, slices.Concat(result.Listed, result.Consulted)), consulted: result.Consulted,
	}
	for _, r := range result.Releases {
		found.all = append(found.all, m.child(r))
	}
	for _, f := range result.Findings {
		found.findings = append(found.findings, m.finding(f))
	}
	found.gaps = m.gaps(result.Gaps)
	return found
}

var unseenInParent = &values.Cause{Name: "app of apps whose own values are not all known"}

func (m *mapper) child(read *release.Release) child {
	parent, r := m.parent.Release, new(*read)
	r.Parent, r.Guessed, r.Alternative = parent, !IsDeclared(parent), parent.Alternative
	r.ID = release.ID{Declared: m.cause(read.ID.Declared), Instance: fmt.Sprint(parent.ID, read.ID)}
	r.Instance = strings.Join(slices.DeleteFunc([]string{read.Instance, title(parent)}, func(s string) bool { return s == "" }), " in ")
	r.Unfollowed, r.Layers = m.gaps(read.Unfollowed), nil
	c := child{Release: r}
	for _, l := range read.Layers {
		if file := l.Span().File; file != m.path {
			c.listed = append(c.listed, file)
		}
		r.Layers = append(r.Layers, m.layer(l))
	}
	if m.isIncomplete {
		r.Layers = append(r.Layers, release.UnreadLayer(r.ID.Declared, "values of "+title(parent), unseenInParent))
	}
	r.Inputs = slices.DeleteFunc(slices.Clone(read.Inputs), func(path string) bool { return path == m.path })
	c.files = slices.Concat(filesOf(r.Layers), r.Inputs, []string{r.ID.Declared.File})
	return c
}

// title names a parent for people.
func title(r *release.Release) string {
	switch {
	case r.Name != "" && r.Instance != "":
		return r.Name + " in " + r.Instance
	case r.Name != "":
		return r.Name
	case r.Guessed && len(r.Layers) > 0:
		return filepath.Base(r.Layers[len(r.Layers)-1].Span().File)
	}
	return filepath.Base(r.Chart.Path + r.Chart.Name)
}

// filesOf lists the files in which layers are written.
func filesOf(layers []*release.Layer) (files []string) {
	add := func(file string) {
		if file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, l := range layers {
		add(l.Root.File)
		for n := range l.Root.All() {
			add(n.File)
			add(n.KeyFile)
		}
	}
	return files
}

func (m *mapper) gaps(read []release.Gap) (gaps []release.Gap) {
	for _, gap := range read {
		gap.Span = m.cause(gap.Span)
		gaps = append(gaps, gap)
	}
	return gaps
}

func (m *mapper) finding(f finding.Finding) finding.Finding {
	read := f.Suggestions
	f.Span, f.Harmless, f.Related, f.Suggestions = m.cause(f.Span), source.Span{}, nil, nil
	for _, suggestion := range read {
		if edits, err := m.edits(suggestion.Edits); err == nil && len(edits) > 0 {
			suggestion.Edits = edits
			f.Suggestions = append(f.Suggestions, suggestion)
		}
	}
	return f
}
