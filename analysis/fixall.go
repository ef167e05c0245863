package analysis

import (
	"context"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/valuesls/valuesls/analysis/internal/rules"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// maxRounds bounds the fixes that uncover further fixes.
const maxRounds = 100

// FixAll returns the edits that apply every safe fix to a file, or with unsafe every
// preferred one, until none is left, and the diagnostics that they clear. Hints are left
// alone, and so is a file with a syntax error unless unsafe is set.
func (s *Snapshot) FixAll(ctx context.Context, path string, unsafe bool) ([]Edit, []Diagnostic, error) {
	f := fixer{path: path, least: safe, done: map[[2]string]bool{}}
	if unsafe {
		f.least = sound
	}
	var (
		current = s
		rounds  [][]source.Edit
		cleared []Diagnostic
	)
	for range maxRounds {
		chosen, err := f.next(ctx, current)
		if err != nil {
			return nil, nil, err
		}
		if len(chosen) == 0 {
			break
		}
		edits := joined(chosen)
		if current, err = current.with(edits); err != nil {
			return nil, nil, err
		}
		for _, c := range chosen {
			// Each is tried once, so two fixes that undo each other cannot go round in circles.
			f.done[[2]string{c.diagnostic.Rule, c.diagnostic.Key}] = c.diagnostic.Key != ""
		}
		first := len(cleared)
		for _, c := range chosen {
			cleared = append(cleared, c.diagnostic)
		}
		for _, earlier := range slices.Backward(rounds) {
			moveBack(cleared[first:], source.Inverse(earlier))
		}
		rounds = append(rounds, edits[path])
	}
	if len(rounds) <= 1 {
		return publicEdits(map[string][]source.Edit{path: slices.Concat(rounds...)}), cleared, nil
	}
	edits, err := s.editsTo(current, path)
	return edits, cleared, err
}

func moveBack(diagnostics []Diagnostic, undo []source.Edit) {
	for i, d := range diagnostics {
		diagnostics[i].Start, diagnostics[i].End = source.Shift(d.Start, undo), source.Shift(d.End, undo)
	}
}

func (s *Snapshot) editsTo(other *Snapshot, path string) (edits []Edit, err error) {
	before, err := s.Text(path)
	if err != nil {
		return nil, err
	}
	after, err := other.Text(path)
	for _, e := range udiff.Strings(string(before), string(after)) {
		edits = append(edits, Edit{Location{path, e.Start, e.End}, e.New})
	}
	return edits, err
}

type fixer struct {
	path  string
	least verdict
	done  map[[2]string]bool // by rule and key
}

// next returns fixes that are verified together, or none when the file is settled.
func (f *fixer) next(ctx context.Context, s *Snapshot) ([]candidate, error) {
	report, err := s.Check(ctx, f.path)
	if err != nil {
		return nil, err
	}
	if f.least == safe && slices.ContainsFunc(s.Quick(f.path), func(d Diagnostic) bool { return d.Rule == rules.YAMLSyntax }) {
		return nil, nil
	}
	// Errors go first: whether another fix leaves the manifests alone shows only once there are some.
	for _, errorsOnly := range []bool{true, false} {
		var options [][]candidate
		for _, d := range report.Diagnostics {
			if d.Severity != Hint && (d.finding.Severity == rules.Error) == errorsOnly && !f.done[[2]string{d.Rule, d.Key}] {
				if own := f.candidates(d); len(own) > 0 {
					options = append(options, own)
				}
			}
		}
		if chosen, err := f.choose(ctx, s, options); err != nil || len(chosen) > 0 {
			return chosen, err
		}
	}
	return nil, nil
}

func (f *fixer) candidates(d Diagnostic) (own []candidate) {
	for _, proposal := range d.finding.Proposals {
		if proposal.LastResort || f.least == safe && !proposal.Respelling {
			break // a later proposal is never the preferred one
		}
		if c, ok := candidateFor(d, proposal); ok && len(c.edits) == 1 && c.edits[f.path] != nil {
			own = append(own, c)
		}
	}
	return own
}

// choose tries the first candidate for every diagnostic at once, and failing that each half of them.
func (f *fixer) choose(ctx context.Context, s *Snapshot, options [][]candidate) ([]candidate, error) {
	if len(options) == 0 {
		return nil, nil
	}
	if len(options) == 1 {
		for _, c := range options[0] {
			verdict, err := s.verify(ctx, f.path, c)
			if err != nil || verdict >= f.least {
				return []candidate{c}, err
			}
			if verdict != harmful {
				break
			}
		}
		d := options[0][0].diagnostic
		f.done[[2]string{d.Rule, d.Key}] = true
		return nil, nil
	}
	var firsts []candidate
	for _, own := range options {
		firsts = append(firsts, own[0])
	}
	if verdict, err := s.verify(ctx, f.path, firsts...); err != nil || verdict >= f.least {
		return firsts, err
	}
	if chosen, err := f.choose(ctx, s, options[:len(options)/2]); err != nil || len(chosen) > 0 {
		return chosen, err
	}
	return f.choose(ctx, s, options[len(options)/2:])
}
