package server

import (
	"cmp"
	"strings"
)

// withoutFlags rewords each piece of advice that names a flag of valuesls. A test finds those that are missing here.
var withoutFlags = strings.NewReplacer(
	"give --root a folder that holds that too", "add its folder to the workspace",
	"give --root a folder that holds it too", "add its folder to the workspace",
	"with --source URL=PATH, or under sources", "under sources",
	"with --source URL=PATH", "under sources in .valuesls.yaml",
	"with --source NAME=PATH", "under sources in .valuesls.yaml",
	"name its folder with --source", "name its folder under sources in .valuesls.yaml",
	"with --crds, or under crds", "under crds",
	"with -f, or under releases", "under releases",
	"with --kube-version, or as kubeVersion in", "as kubeVersion, in the editor's settings or in",
	"chart=PATH, or with --chart", "chart=PATH",
	"set it in a .tfvars file, and name that with --var-file", "give it a default, or set it in terraform.tfvars",
	"name it with --environment", "write its name under environments",
	"choose one with --environment", "split the file",
	"--helm-version says so", "the setting helmVersion says so",
	"--kube-version says so", "the setting kubeVersion says so",
)

// editorAdvice rewords a message for an editor, in which the user has actions and settings instead of a command line.
// rule is the code of the message's diagnostic, if it has one.
func editorAdvice(message, rule string) string {
	if strings.Contains(message, "valuesls fetch") {
		download := `use the quick fix "` + cmp.Or(downloadTitles[rule], downloadTitles["missing-chart"]) + `"`
		message = strings.NewReplacer(
			"run valuesls fetch, or helm dependency update in the chart's folder", download,
			"run valuesls fetch", download,
			"run: valuesls fetch", download,
		).Replace(message)
	}
	return withoutFlags.Replace(message)
}
