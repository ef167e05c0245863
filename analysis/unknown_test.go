package analysis_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// standIns are the texts that take the place of unknown and random values, and that show where a value lands.
var standIns = []string{"valuesls-unknown", "dmFsdWVzbHMtdW5rbm93b", "vlsstub", "dmxzc3R1Y", "vlsmarker"}

// withUnknown puts an expression in the place of any one value of a block, which may be a map or list.
func withUnknown(r *rand.Rand, block, expression string) (string, values.Path) {
	node := pick(r, slices.Collect(yamldoc.Parse([]byte(block)).Documents[0].Root.All()))
	// On a line of its own, an expression might also add keys around it.
	return strings.TrimRight(block[:node.Range.Start], " \n") + " " + expression + block[node.Range.End:], node.Path()
}

func TestTheUnknownRaisesNoAlarmAndHidesNone(t *testing.T) {
	t.Parallel()
	p := newOutlet(t)
	forSeeds(t, 80, func(t *testing.T, r *rand.Rand) {
		p.t = t
		tool, blocks := pick(r, deployTools), randomBlocks(r, 3)
		others := strings.Join(blocks[1:], "")
		check := func(text string) *analysis.Report {
			p.edit(tool.file, tool.wrap(text))
			return p.check(tool.file)
		}
		ofOthers, before := alarms(check(others)), alarms(check(blocks[0]+others))
		unknown := pick(r, tool.unknowns)
		block, path := withUnknown(r, blocks[0], unknown[0])
		report := check(block + others)
		after, text := alarms(report), p.text(tool.file)

		for alarm, message := range after {
			if before[alarm] == "" {
				t.Errorf("new: %v %s\nafter\n%s\nbecame\n%s", alarm, message, blocks[0], text)
			}
		}
		for alarm, message := range ofOthers {
			if before[alarm] != "" && after[alarm] == "" && !mayAvert(path, alarm) {
				t.Errorf("hidden: %v %s\nin\n%s", alarm, message, text)
			}
		}
		if !namesCause(report, unknown[1]) {
			t.Errorf("the causes %v lack %q in\n%s", report.Unchecked, unknown[1], text)
		}
		if shown := linesWith(p.findingsText(tool.file)+p.valuesText(tool.file, path.String(), path[:1].String()), standIns...); shown != "" {
			t.Errorf("a stand-in shows in\n%s\nof\n%s", shown, text)
		}
	})
}

// mayAvert reports whether the real value at path might take away an alarm, given as its rule and key, in another block.
func mayAvert(path values.Path, alarm [2]string) bool {
	goesThroughTpl := slices.Contains([]any{"banner", "portText", "extraObjects"}, path[0])
	readByConfig := []any{"licence", "banner", "greeting", "store", "rules", "workers", "debug", "settings"}
	stopsSameTemplate := slices.Contains([]string{"chart-refuses", "template-error"}, alarm[0]) && slices.Contains(readByConfig, path[0])
	// The template of adminPort builds the name of the key that it reads, so any value may bear on it.
	return goesThroughTpl || stopsSameTemplate || alarm[1] == "adminPort"
}

// namesCause reports whether the check is partial for that cause, or counts it as encrypted.
func namesCause(report *analysis.Report, cause string) bool {
	return slices.ContainsFunc(report.Unchecked, func(u analysis.Unchecked) bool { return u.Cause == cause && (report.Partial || u.Encrypted) })
}
