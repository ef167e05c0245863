package language

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

func podOf(workload manifest.Object) any {
	pod, _ := values.Get(workload.Value, values.Keys("spec", "template", "spec"))
	return pod
}

func stringAt(root any, keys ...string) string {
	found, _ := values.Get(root, values.Keys(keys...))
	text, _ := found.(string)
	return text
}

// MountsIn returns the paths at which the containers of a workload mount a file, or its folder.
func (t Text) MountsIn(workload manifest.Object) (paths []string) {
	pod, source, nameKey := podOf(workload), "configMap", "name"
	if t.IsSecret() {
		source, nameKey = "secret", "secretName"
	}
	var volumes []string
	for _, volume := range items(pod, "volumes") {
		if t.IsData() && stringAt(volume, source, nameKey) == t.Object.Name() {
			volumes = append(volumes, stringAt(volume, "name"))
		}
	}
	for _, container := range items(pod, "containers") {
		for _, mount := range items(container, "volumeMounts") {
			if only := stringAt(mount, "subPath"); slices.Contains(volumes, stringAt(mount, "name")) && (only == "" || only == t.Path.Key()) {
				paths = append(paths, stringAt(mount, "mountPath"))
			}
		}
	}
	return paths
}

// CopiesIn returns the folders into which the sidecars of a workload copy a file. These are containers
// of kiwigrid/k8s-sidecar, which take each object that has the label that their variables name.
func (t Text) CopiesIn(workload manifest.Object) (folders []string) {
	pod := podOf(workload)
	for _, container := range slices.Concat(items(pod, "initContainers"), items(pod, "containers")) {
		env := map[string]string{}
		for _, variable := range items(container, "env") {
			env[stringAt(variable, "name")] = stringAt(variable, "value")
		}
		label, hasLabel := values.Get(t.Object.Value, values.Keys("metadata", "labels", env["LABEL"]))
		sameNamespace := stringAt(t.Object.Value, "metadata", "namespace") == stringAt(workload.Value, "metadata", "namespace")
		if hasLabel && sameNamespace && (env["LABEL_VALUE"] == "" || label == env["LABEL_VALUE"]) {
			folders = append(folders, env["FOLDER"])
		}
	}
	return folders
}
