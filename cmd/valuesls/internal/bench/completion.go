package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

var (
	overrides   = flag.String("overrides", "", "the values files for completion, as WORKSPACE=GLOB with commas between several (default: the charts' ci files)")
	sampleFiles = flag.Int("files", 20, "the most values files of a workspace that keys are removed from")
	sampleKeys  = flag.Int("keys", 200, "the most keys that are removed in a workspace")
	seed        = flag.Uint64("seed", 1, "chooses those files and keys")
	showMisses  = flag.Bool("misses", false, "list the keys that are not among the first five")
)

const (
	typedLetters = 2
	firstFew     = 5
)

// A tally counts the removed keys, and those that completion brought back.
type tally struct{ keys, offered, first int }

func (t *tally) add(rank int) {
	t.keys++
	if rank >= 0 {
		t.offered++
	}
	if rank >= 0 && rank < firstFew {
		t.first++
	}
}

func (t tally) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(max(t.keys, 1)) }
	return fmt.Sprintf("%d | %.1f%% | %.1f%%", t.keys, percent(t.offered), percent(t.first))
}

// tallies keeps the keys of free-form maps apart.
type tallies struct{ fixed, freeForm tally }

func (t *tallies) add(r removal, rank int) {
	if r.isInFreeFormMap() {
		t.freeForm.add(rank)
	} else {
		t.fixed.add(rank)
	}
}

// measureCompletion removes keys from real values files, and looks for each among the completions in its place.
func measureCompletion(ctx context.Context, charts string) error {
	fmt.Println("| Workspace | Keys | Offered | Among the first five | Free-form keys | Offered | Among the first five |\n|---|---|---|---|---|---|---|")
	var total tallies
	for workspace := range strings.SplitSeq(cmp.Or(*overrides, charts+"=*/ci/*.yaml"), ",") {
		root, glob, _ := strings.Cut(workspace, "=")
		var own tallies
		err := completeWorkspace(ctx, root, glob, func(r removal, rank int) {
			own.add(r, rank)
			total.add(r, rank)
			if *showMisses && (rank < 0 || rank >= firstFew) {
				fmt.Fprintf(os.Stderr, "%s:%d: %s has rank %d\n", r.file, r.line, strings.Join(r.path, " > "), rank+1)
			}
		})
		if err != nil {
			return fmt.Errorf("%s: %w", root, err)
		}
		fmt.Printf("| %s | %s | %s |\n", filepath.Base(root), own.fixed, own.freeForm)
	}
	fmt.Printf("| **all** | %s | %s |\n", total.fixed, total.freeForm)
	return nil
}

func completeWorkspace(ctx context.Context, root, glob string, record func(r removal, rank int)) (err error) {
	if root, err = filepath.Abs(root); err != nil {
		return err
	}
	files, err := filepath.Glob(filepath.Join(root, glob))
	if err != nil {
		return err
	}
	removals, err := sampleRemovals(ctx, root, files)
	if err != nil {
		return err
	}
	s, err := startSession(ctx, root, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	for _, r := range removals {
		text, cursor := r.typed()
		d := s.Open(lspclient.URI(r.file), text)
		items, err := settledCompletions(ctx, d, s, cursor)
		if err != nil {
			return err
		}
		d.Close()
		record(r, rankOf(r.key(), r.letters(), items))
	}
	return nil
}

// sampleRemovals draws files whose charts are at hand, and then keys from all of those alike.
func sampleRemovals(ctx context.Context, root string, files []string) (removals []removal, err error) {
	s, err := startSession(ctx, root, false)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	random := rand.New(rand.NewPCG(*seed, 0))
	random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	for taken := 0; taken < *sampleFiles && len(files) > 0; files = files[1:] {
		text, err := os.ReadFile(files[0])
		if err != nil {
			return nil, err
		}
		own := removalsIn(files[0], string(text))
		if len(own) == 0 {
			continue
		}
		// The duplicate key makes the server publish its quick diagnostics, which take no render.
		d := s.Open(lspclient.URI(files[0]), string(text)+"\ntwice: 1\ntwice: 2\n")
		quick, err := d.Pushed(ctx)
		if err != nil {
			return nil, err
		}
		d.Close()
		if i := slices.IndexFunc(quick.Diagnostics, lacksChart); i >= 0 {
			fmt.Fprintf(os.Stderr, "leaving out %s: %s\n", files[0], quick.Diagnostics[i].Code)
			continue
		}
		removals, taken = append(removals, own...), taken+1
	}
	random.Shuffle(len(removals), func(i, j int) { removals[i], removals[j] = removals[j], removals[i] })
	removals = removals[:min(len(removals), *sampleKeys)]
	slices.SortStableFunc(removals, func(a, b removal) int { return cmp.Compare(a.file, b.file) })
	return removals, nil
}

func lacksChart(d lspclient.Diagnostic) bool {
	return d.Code == "no-chart" || d.Code == "missing-chart" || d.Code == "missing-dependency"
}

type completionItem struct{ Label, SortText string }

// settledCompletions asks again while the list is incomplete, as an editor does on the next letter.
func settledCompletions(ctx context.Context, d *lspclient.Document, s session, cursor int) ([]completionItem, error) {
	const patience, pause = 2 * time.Minute, 100 * time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		var list struct {
			IsIncomplete bool
			Items        []completionItem
		}
		err := s.Call(ctx, "textDocument/completion", d.At(cursor), &list)
		if err != nil || !list.IsIncomplete || time.Since(start) > patience {
			return list.Items, err
		}
	}
}

// rankOf returns the place of key, from zero, among the labels that start with the letters in either case. It is -1 if the key is not offered.
func rankOf(key, letters string, items []completionItem) int {
	items = slices.DeleteFunc(items, func(item completionItem) bool {
		return !strings.HasPrefix(strings.ToLower(item.Label), strings.ToLower(letters))
	})
	slices.SortStableFunc(items, func(a, b completionItem) int { return cmp.Compare(a.SortText, b.SortText) })
	return slices.IndexFunc(items, func(item completionItem) bool { return item.Label == key })
}
