package charts

import (
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// These look into a chart that no release at hand needs, for much less than loading it costs.

// Unpack returns the files of an archive and its subcharts. No template is parsed.
func Unpack(files source.Files, archive string) (*Bundle, error) {
	return (&listing{path: archive}).list(files, nil).read(files, &budget{}, 0)
}

// Survey returns a chart's folder with only the files that give its dependencies and its defaults.
func Survey(files source.Files, folder string, boundary source.Boundary) *Bundle {
	b := &Bundle{Origin: folder, Files: map[string][]byte{}}
	for _, name := range []string{"Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock", valuesFile} {
		path := filepath.Join(folder, name)
		if text, err := files.Read(path); err == nil && boundary.Allows(files, path) {
			b.Files[name] = text
		}
	}
	return b
}

// Dependencies returns those that the chart declares, at their locked versions.
func (b *Bundle) Dependencies() (all []Dependency) {
	for _, d := range b.declared() {
		all = append(all, dependencyOf(b, d))
	}
	return all
}

func (b *Bundle) declared() []*chart.Dependency {
	if metadata, err := b.metadata(); err == nil {
		return metadata.Dependencies
	}
	return nil
}

// SwitchesOff reports whether the chart's own values.yaml has false at one of the paths.
func (b *Bundle) SwitchesOff(paths ...values.Path) bool {
	if len(paths) == 0 {
		return false
	}
	defaults, _ := parseValues(b.Files[valuesFile]) // a broken file switches nothing
	return slices.ContainsFunc(paths, func(path values.Path) bool {
		value, _ := values.Get(defaults, path)
		return value == false
	})
}

// LeavesOut reports whether the chart's own values.yaml turns off the dependency of a name.
func (b *Bundle) LeavesOut(name string) bool {
	var switches []values.Path
	for _, d := range b.declared() {
		if d.Name != name {
			continue
		}
		if condition, _, _ := strings.Cut(d.Condition, ","); condition != "" {
			switches = append(switches, values.Keys(strings.Split(condition, ".")...))
			continue
		}
		for _, tag := range d.Tags {
			switches = append(switches, values.Keys("tags", tag))
		}
	}
	return b.SwitchesOff(switches...)
}
