package rules

import (
	"fmt"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/kube"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var decimalMode = &check.Rule{
	Code:     "decimal-mode",
	Severity: finding.Warning,
	Summary:  "A file mode lacks its leading zero.",
	Doc:      "The finding is an error above 511, which is the largest mode.",
	Needs:    check.Manifests,
	Rejection: func(p *check.Pass, r check.Rejection) {
		if r.FixedBy(finding.ToOctal) {
			p.Reject(r, "%s is decimal without a leading zero: %s", r.Value, r.Reason()).Advise()
		}
	},
	// 440 is valid as a decimal, but then means -rw-rwx---. 420 is meant as one: it is 0644.
	Value: func(p *check.Pass, v check.Value) {
		n, isNumber := values.Float(v.Value)
		if !isNumber {
			return
		}
		if meant, ok := fix.OctalMode(v.Text); !ok || !isUsualMode(meant) || isUsualMode(int64(n)) {
			return
		}
		mode := numberField{matches: func(f kube.Field) bool { return f.FileMode }}
		if field, ok := mode.reachedBy(p, v, n); ok {
			p.Report(v, "%s is decimal without a leading zero: it deploys the mode %s in %s", v, fmt.Sprintf("%#o", int64(n)), field).
				LandsIn(field).Suggest(fix.ToOctal(v, field)...)
		}
	},
}

// isUsualMode reports whether all who have any right may read, agree on executing, and have no more rights than the owner.
func isUsualMode(mode int64) bool {
	const read, execute = 4, 1
	owner, group, others := mode>>6&7, mode>>3&7, mode&7
	for _, rights := range []int64{owner, group, others} {
		if rights != 0 && (rights&read == 0 || rights&execute != owner&execute) {
			return false
		}
	}
	return owner != 0 && group&^owner == 0 && others&^group == 0
}
