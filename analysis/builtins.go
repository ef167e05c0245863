package analysis

// builtins holds the documentation of the objects that Helm gives a template, and of their fields, by what has them.
var builtins = map[string]map[string]string{
	"": {
		"Values":       "The chart's defaults, with the release's values merged over them.",
		"Release":      "The release that is being installed or upgraded.",
		"Chart":        "What Chart.yaml says.",
		"Capabilities": "What the cluster and Helm support.",
		"Files":        "The chart's files, apart from its templates.",
		"Template":     "The template that is being rendered.",
		"Subcharts":    "The context of each enabled subchart, by its name or alias.",
	},
	"Release": {
		"Name":      "The name of the release.",
		"Namespace": "The namespace of the release.",
		"Revision":  "1 for an install, and one more after each upgrade or rollback.",
		"IsInstall": "Whether this is an install.",
		"IsUpgrade": "Whether this is an upgrade or a rollback.",
		"Service":   "Always Helm.",
	},
	"Chart": {
		"Name":         "The name of the chart, or its alias as a subchart.",
		"Version":      "The version of the chart.",
		"AppVersion":   "The version of the application that the chart installs.",
		"APIVersion":   "The format of Chart.yaml.",
		"Annotations":  "The annotations in Chart.yaml.",
		"Dependencies": "The chart's dependencies.",
		"Deprecated":   "Whether the chart is marked as deprecated.",
		"Description":  "The description in Chart.yaml.",
		"Home":         "The address of the project's home page.",
		"Icon":         "The address of the chart's icon.",
		"IsRoot":       "Whether the chart is installed by itself, and not as a subchart.",
		"Keywords":     "The keywords in Chart.yaml.",
		"KubeVersion":  "The range of Kubernetes versions that the chart accepts.",
		"Maintainers":  "The chart's maintainers.",
		"Sources":      "The addresses of the project's source code.",
		"Type":         "Either application or library.",
	},
	"Capabilities": {
		"APIVersions": "The APIs that the cluster serves.",
		"KubeVersion": "The cluster's version of Kubernetes.",
		"HelmVersion": "The version of Helm.",
	},
	"APIVersions": {
		"Has": "Whether the cluster serves an API, such as apps/v1 or apps/v1/Deployment.",
	},
	"KubeVersion": {
		"Version": "The whole version, such as v1.34.0.",
		"Major":   "The major version, as a string.",
		"Minor":   "The minor version, as a string. Some providers add a plus sign.",
	},
	"Files": {
		"Get":       "The text of a file, or an empty string if there is none.",
		"GetBytes":  "The bytes of a file.",
		"Glob":      "The files whose names match a pattern.",
		"Lines":     "The lines of a file.",
		"AsConfig":  "The files as the data of a ConfigMap.",
		"AsSecrets": "The files as the data of a Secret, in base64.",
	},
	"Template": {
		"Name":     "The path of the template, starting with the chart's name.",
		"BasePath": "The path of the chart's templates folder, starting with the chart's name.",
	},
}
