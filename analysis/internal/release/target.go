package release

// Helm is a range of Helm's versions that treat values alike. The zero value is unknown.
type Helm uint8

// The ranges, oldest first.
const (
	// EarlyHelm3 is Helm up to 3.18.4, which applies schemas with another library.
	EarlyHelm3 Helm = iota + 1
	Helm3
	Helm4
)

// HelmMajor returns the newest range of a major version, or zero.
func HelmMajor(major int) Helm { return map[int]Helm{3: Helm3, 4: Helm4}[major] }

// Major returns the major version of a range that is known.
func (h Helm) Major() int {
	if h == Helm4 {
		return 4
	}
	return 3
}

// Apply is the way in which objects reach the API server. The zero value is the default of the release's Helm.
type Apply uint8

// The ways to apply.
const (
	// ClientSide drops unknown fields, and takes a list whose keys repeat.
	ClientSide Apply = iota + 1
	// ServerSide refuses both.
	ServerSide
)

// Target says which Helm installs a release, how, and into which cluster. A zero field says nothing.
type Target struct {
	Helm        Helm
	KubeVersion string
	// HelmIsSetting reports that the release's own entry in the settings names the Helm, which outranks the top-level setting.
	HelmIsSetting bool
	// WhyHelm, WhyKubeVersion and WhyApply are clauses that name the evidence. Each can follow "because".
	WhyHelm, WhyKubeVersion, WhyApply string
	// APIVersions are served beside those of Kubernetes itself, as with Helm's --api-versions.
	APIVersions []string
	Apply       Apply
	// Kustomized reports that the manifests pass through Kustomize, which refuses a key that is printed twice.
	Kustomized bool
}

// StateKubeVersion records the version that a setting gives, unless that is "".
func (t *Target) StateKubeVersion(version, setting string) {
	if version != "" {
		t.KubeVersion, t.WhyKubeVersion = version, setting+" says so"
	}
}
