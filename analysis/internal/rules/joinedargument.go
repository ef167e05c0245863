package rules

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var joinedArgument = &check.Rule{
	Code:     "joined-argument",
	Severity: finding.Warning,
	Summary:  "A flag and its value are one argument, which no shell splits.",
	Doc:      "A container that runs a shell or a script is left alone, and so are Redis and its forks, which split such arguments themselves.",
	Needs:    check.Manifests,
	Objects: func(_ *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
		for _, container := range manifest.Containers(objects) {
			arguments := append(container.Find("command", each), container.Find("args", each)...)
			if slices.ContainsFunc(manifest.Texts(arguments), shell.MatchString) || splitsArguments.MatchString(container.Child("image").Text()) {
				continue
			}
			for _, argument := range arguments {
				if match := flagAndValue.FindStringSubmatch(argument.Text()); match != nil {
					flaws = append(flaws, check.Flaw{Field: argument, Report: reportJoined(match[1], match[2])})
				}
			}
		}
		return flaws
	},
}

var (
	flagAndValue    = lazyregexp.New(`^(--[a-zA-Z][\w.-]*) +(\S.*)$`)
	shell           = lazyregexp.New(`(^|/|\.)(ba|da|a|z)?sh$`)
	splitsArguments = lazyregexp.New(`(^|/)(redis|valkey|keydb)[^/]*$`)
)

func reportJoined(flag, value string) func(*check.Pass, check.Value) *check.Draft {
	return func(p *check.Pass, v check.Value) *check.Draft {
		d := p.Report(v, "the program gets %s and what follows it as one argument, and so sees an unknown flag", phrase.Text(flag))
		if isOneValue := !strings.Contains(value, " ") && !strings.HasPrefix(value, "--"); isOneValue && strings.HasPrefix(v.AsString(), flag+" ") {
			d.Suggest(fix.Change("Join them with =", values.SetTo(v.Path, flag+"="+strings.TrimSpace(strings.TrimPrefix(v.AsString(), flag))))).Advise()
		}
		return d
	}
}
