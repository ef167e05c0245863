package manifest

import (
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Pod is a pod, or the template of the pods that an object makes.
type Pod struct {
	Spec, Labels Field
}

// podPaths says where the built-in kinds hold a pod.
var podPaths = map[string]values.Path{
	"Pod": {}, "CronJob": values.Keys("spec", "jobTemplate", "spec", "template"),
	"Deployment": podTemplate, "StatefulSet": podTemplate, "DaemonSet": podTemplate, "ReplicaSet": podTemplate, "Job": podTemplate,
}

var podTemplate = values.Keys("spec", "template")

// Pods returns the pods that the objects make.
func Pods(objects []Object) (pods []Pod) {
	for _, o := range objects {
		if path, holdsPod := podPaths[o.Kind()]; holdsPod && !o.IsCustom() {
			pods = append(pods, Pod{o.At(path...).Child("spec"), o.At(path...).Child("metadata", "labels")})
		}
	}
	return pods
}

// Containers returns the pod's containers, and then its init containers.
func (p Pod) Containers() []Field {
	return slices.Concat(p.Spec.Child("containers").Items(), p.Spec.Child("initContainers").Items())
}

// Containers returns those of all the pods that the objects make.
func Containers(objects []Object) (containers []Field) {
	for _, pod := range Pods(objects) {
		containers = append(containers, pod.Containers()...)
	}
	return containers
}
