package language

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/manifest"
)

// MountsIn returns the paths at which the containers of a pod mount a file, or its folder.
func (t Text) MountsIn(pod manifest.Pod) (paths []string) {
	source, nameKey := "configMap", "name"
	if t.IsSecret() {
		source, nameKey = "secret", "secretName"
	}
	var volumes []string
	for _, volume := range pod.Spec.Child("volumes").Items() {
		if t.IsData() && volume.Child(source, nameKey).Text() == t.Object.Name() {
			volumes = append(volumes, volume.Child("name").Text())
		}
	}
	for _, container := range pod.Containers() {
		for _, mount := range container.Child("volumeMounts").Items() {
			only := mount.Child("subPath").Text()
			if slices.Contains(volumes, mount.Child("name").Text()) && (only == "" || only == t.Path.Key()) {
				paths = append(paths, mount.Child("mountPath").Text())
			}
		}
	}
	return paths
}

// CopiesIn returns the folders into which the sidecars of a pod copy a file. These are containers
// of kiwigrid/k8s-sidecar, which take each object that has the label that their variables name.
func (t Text) CopiesIn(pod manifest.Pod) (folders []string) {
	for _, container := range pod.Containers() {
		env := map[string]string{}
		for _, variable := range container.Child("env").Items() {
			env[variable.Child("name").Text()] = variable.Child("value").Text()
		}
		label, hasLabel := t.Object.At("metadata", "labels", env["LABEL"]).Get()
		isSelected := hasLabel && (env["LABEL_VALUE"] == "" || label == env["LABEL_VALUE"])
		if isSelected && t.Object.MayShareNamespace(pod.Spec.Object) {
			folders = append(folders, env["FOLDER"])
		}
	}
	return folders
}
