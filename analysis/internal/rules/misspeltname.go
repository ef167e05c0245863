package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/check"
	"github.com/valuesls/valuesls/analysis/internal/finding"
	"github.com/valuesls/valuesls/analysis/internal/fix"
	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/phrase"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

var misspeltName = &check.Rule{
	Code:     "misspelt-name",
	Severity: finding.Warning,
	Summary:  "A name is one slip away from that of a claim, Secret, ConfigMap, Service, service account, volume or mounted folder.",
	Doc: "The names are those that the release or a plain manifest of the repository makes. A name unlike them all may be made elsewhere, and so may one that differs only in a digit, a short word or " +
		"a plural. Of two such names that the release only refers to, one is reported if the other's spelling is common in it.",
	Needs: check.Manifests,
	Objects: func(p *check.Pass, objects []manifest.Object) []check.Flaw {
		return append(misspeltReferences(p, objects), misspeltFolders(objects)...)
	},
	Value: reportMisspeltMount,
}

func misspeltReferences(p *check.Pass, objects []manifest.Object) (flaws []check.Flaw) {
	references := referencesIn(objects)
	for _, kind := range slices.Sorted(maps.Keys(references)) {
		made, named := append(namesMade(objects, kind), p.NamesMadeElsewhere(kind)...), manifest.Texts(references[kind])
		for _, field := range references[kind] {
			name, evidence := field.Text(), phrase.Text("this repository makes")
			meant := fix.SlipOf(name, made)
			if meant == "" && !slices.Contains(made, name) {
				meant, evidence = commonSpelling(name, named, objects), "this release also refers to"
			}
			if meant == "" {
				continue
			}
			flaws = append(flaws, check.Flaw{Field: field, Report: func(p *check.Pass, v check.Value) *check.Draft {
				return p.Report(v, "%s looks like a slip for the %s %s, which %s", v, phrase.Text(kind), phrase.Text(meant), evidence).
					Suggest(correction(v, name, meant)...)
			}})
		}
	}
	return flaws
}

// commonSpelling returns a name that differs by a slip in a word which is common in the objects, while that of name is not.
func commonSpelling(name string, names []string, objects []manifest.Object) string {
	const timesAsCommon = 3
	for _, other := range names {
		if word, meant := fix.SlippedWord(name, other); word != "" && timesAsCommon*fieldsWithWord(objects, word) <= fieldsWithWord(objects, meant) {
			return other
		}
	}
	return ""
}

// fieldsWithWord counts the different strings that hold a word.
func fieldsWithWord(objects []manifest.Object, word string) int {
	texts := map[string]bool{}
	for _, o := range objects {
		for _, value := range values.All(o.Value) {
			if text, _ := value.(string); strings.Contains(text, word) {
				texts[text] = true
			}
		}
	}
	return len(texts)
}

// misspeltFolders finds the arguments whose path misses a folder that their object mounts. That also holds for a custom resource.
func misspeltFolders(objects []manifest.Object) (flaws []check.Flaw) {
	for _, o := range objects {
		if o.At("spec").Value() == nil || o.Kind() == "PrometheusRule" {
			continue
		}
		var folders []string
		var arguments []manifest.Field
		for path, value := range values.All(o.Value) {
			switch text, _ := value.(string); {
			case path.Key() == "mountPath":
				folders = append(folders, strings.TrimSuffix(text, "/"))
			case path.Parent().Key() == "args" && strings.Contains(text, "/") && !strings.ContainsAny(text, " \n"):
				arguments = append(arguments, o.At(path...))
			}
		}
		for _, argument := range arguments {
			flaws = append(flaws, misspeltFolder(argument, folders)...)
		}
	}
	return flaws
}

func misspeltFolder(argument manifest.Field, folders []string) []check.Flaw {
	file := argument.Text()
	if _, value, isFlag := strings.Cut(file, "="); isFlag {
		file = value
	}
	for folder := path.Clean(file); path.IsAbs(folder) && folder != "/" && !slices.Contains(folders, folder); folder = path.Dir(folder) {
		if meant := fix.SlipOf(folder, folders); meant != "" {
			return []check.Flaw{{Field: argument, Report: func(p *check.Pass, v check.Value) *check.Draft {
				return p.Report(v, "the path in %s looks like a slip for %s, which %s mounts", v, check.Either(meant, "a folder"), titleOf(argument.Object)).
					Suggest(correction(v, folder, meant)...)
			}}}
		}
	}
	return nil
}

// reportMisspeltMount finds a mount that misses a volume beside it, in values that an application makes pods from:
//
//	volumes: [{name: scratch, emptyDir: {}}]
//	volume_mounts: [{name: scrtach, mountPath: /scratch}]
func reportMisspeltMount(p *check.Pass, v check.Value) {
	isNameOfItem := v.Path.Key() == "name" && len(v.Path) >= 3 && values.IsIndex(v.Parent.Step)
	if !isNameOfItem || v.Parent.Child("mountPath") == nil {
		return
	}
	mounts := v.Enclosing().Enclosing()
	var volumes []string
	for _, list := range mounts.Parent.Children {
		for _, item := range list.Children {
			if name := item.Child("name"); name != nil && list != mounts.Node && strings.HasSuffix(strings.ToLower(fmt.Sprint(list.Step)), "volumes") {
				volumes = append(volumes, fmt.Sprint(name.Value))
			}
		}
	}
	// Where the chart makes the pod, Kubernetes has the say.
	isInPod := func(container manifest.Field) bool {
		return slices.Contains(manifest.Texts(container.Find("volumeMounts", each, "name")), v.AsString())
	}
	if meant := fix.SlipOf(v.AsString(), volumes); meant != "" && !slices.ContainsFunc(manifest.Containers(p.Manifests().Objects), isInPod) {
		p.Report(v, "the name of this mount looks like a slip for the volume %s beside it", phrase.Text(meant)).Suggest(fix.Set(v, meant))
	}
}
