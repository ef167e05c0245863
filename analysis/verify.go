package analysis

import (
	"context"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/probe"
	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/subject"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// candidate is a proposal as text edits.
type candidate struct {
	diagnostic Diagnostic
	proposal   rules.Proposal
	edits      map[string][]source.Edit
	verdict    verdict
}

func candidateFor(d Diagnostic, p rules.Proposal) (candidate, bool) {
	if p.Edits != nil {
		return candidate{diagnostic: d, proposal: p, edits: p.Edits}, true
	}
	edits, err := d.finding.Layer.Edits(p.Changes...)
	return candidate{diagnostic: d, proposal: p, edits: edits}, err == nil && len(edits) > 0
}

func joined(candidates []candidate) map[string][]source.Edit {
	edits := map[string][]source.Edit{}
	for _, c := range candidates {
		for path, own := range c.edits {
			edits[path] = append(edits[path], own...)
		}
	}
	return edits
}

type verdict uint8

const (
	harmful verdict = iota // the finding stays, or the edit causes an error
	sound
	safe
)

// verify makes the edits and checks every release that reads the file again.
func (s *Snapshot) verify(ctx context.Context, path string, candidates ...candidate) (verdict, error) {
	t := trial{candidates: candidates, edits: joined(candidates)}
	edited, err := s.with(t.edits)
	if err != nil {
		return harmful, nil //nolint:nilerr // edits that overlap are no fix
	}
	before, err := s.survey(ctx, path, false)
	if err != nil {
		return harmful, err
	}
	after, err := edited.survey(ctx, path, false)
	if err != nil {
		return harmful, err
	}
	// A host's file that did not parse declares its releases only now.
	if len(after.exams) < len(before.exams) {
		return harmful, nil
	}
	result := t.judge(before.own, after.own)
	if slices.ContainsFunc(candidates, func(c candidate) bool { return !c.proposal.Respelling }) {
		result = min(result, sound)
	}
	for i, was := range before.exams {
		now := after.exams[i]
		if result = min(result, t.judge(was.findings, now.findings)); result != safe || t.clearsError(before.own) || t.clearsError(was.findings) {
			continue
		}
		same, err := sameManifests(ctx, s.load(path, before.found, before.found.Releases[i]), edited.load(path, after.found, after.found.Releases[i]))
		if err != nil {
			return harmful, err
		}
		if !same {
			result = sound
		}
	}
	if len(before.exams) == 0 && !t.clearsError(before.own) {
		result = min(result, sound) // nothing was rendered, so nothing is known to be the same
	}
	return result, nil
}

func sameManifests(ctx context.Context, before, after *subject.Subject) (bool, error) {
	if before.Chart == nil || after.Chart == nil {
		return false, nil
	}
	was, err := manifests(ctx, before)
	if err != nil {
		return false, err
	}
	now, err := manifests(ctx, after)
	return err == nil && probe.SameManifests(was, now), err
}

// trial compares the findings before and after some edits.
type trial struct {
	candidates []candidate
	edits      map[string][]source.Edit
}

type findingKey struct{ rule, file, path string }

func keyOf(f rules.Finding) findingKey {
	if f.Path == nil {
		return findingKey{f.Rule, f.File, f.Message}
	}
	return findingKey{f.Rule, f.File, f.Path.String()}
}

func (t *trial) judge(before, after []rules.Finding) verdict {
	allowed, hadError, unparsed := map[findingKey]int{}, false, false
	for _, f := range before {
		allowed[keyOf(f)]++
		hadError = hadError || f.Severity == rules.Error
		unparsed = unparsed || f.Rule == rules.YAMLSyntax
	}
	for _, c := range t.candidates {
		if key := keyOf(c.diagnostic.finding); allowed[key] > 0 {
			allowed[key]--
		}
	}
	result, touched := safe, t.touched()
	for _, f := range after {
		key := keyOf(f)
		if allowed[key] > 0 {
			allowed[key]--
			continue
		}
		_, wasThere := allowed[key]
		ours := touched(f)
		switch {
		case f.Rule != rules.YAMLSyntax && t.mends(rules.YAMLSyntax): // whatever shows now was hidden before
		case wasThere && f.Rule != rules.YAMLSyntax, f.Rule == rules.YAMLSyntax && (ours || !unparsed):
			return harmful
		case f.Severity == rules.Error && (!hadError || ours && f.Rule != rules.Conflict):
			return harmful
		case ours && f.Severity <= rules.Warning && (f.Rule == rules.UnknownField || f.Rule == rules.WrongShape) && t.mends(rules.WrongShape):
			return harmful // it built a map or list, and answers for what is in it
		case f.Severity <= rules.Warning && ours:
			result = sound
		}
	}
	return result
}

func (t *trial) mends(rule string) bool {
	return slices.ContainsFunc(t.candidates, func(c candidate) bool { return c.diagnostic.Rule == rule })
}

// touched returns a test for findings in the edited text, or in the values that the edits changed.
func (t *trial) touched() func(rules.Finding) bool {
	paths := map[string]bool{}
	for _, c := range t.candidates {
		for _, change := range c.proposal.Changes {
			if change.Op == values.Move {
				change.Path = change.To
			}
			paths[change.Path.String()] = true
		}
	}
	written := map[string][]source.Range{}
	for file, edits := range t.edits {
		for _, e := range source.Inverse(edits) {
			written[file] = append(written[file], e.Range)
		}
	}
	return func(f rules.Finding) bool {
		for n := range f.Path {
			if paths[f.Path[:n+1].String()] {
				return true
			}
		}
		return slices.ContainsFunc(written[f.File], func(r source.Range) bool { return f.Range.Start <= r.End && r.Start <= f.Range.End })
	}
}

// clearsError reports whether every candidate mends one of these errors.
func (t *trial) clearsError(findings []rules.Finding) bool {
	errors := map[findingKey]bool{}
	for _, f := range findings {
		errors[keyOf(f)] = errors[keyOf(f)] || f.Severity == rules.Error
	}
	return !slices.ContainsFunc(t.candidates, func(c candidate) bool { return !errors[keyOf(c.diagnostic.finding)] })
}
