package tool

import (
	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/gotemplate"
)

// Choices is what the user has said about how the deploy tools are run.
type Choices struct {
	// Checkouts holds what the user has downloaded. It may be nil.
	Checkouts Checkouts

	VarFiles    []string // Terraform's -var-file, as absolute paths
	Environment string   // the only helmfile environment, or "" for each
	Sources     config.Sources
	// RunTemplate evaluates the Go templates of deploy tools. If it is nil, their actions are unknown.
	RunTemplate gotemplate.Runner
}

// LocalSource returns the folder that --source or the settings give for a remote place, such as a Git URL or a module's source.
func (r *Reader) LocalSource(remote string) (dir string, ok bool) {
	if dir, ok = r.Choices.Sources.Locate(remote); ok {
		return dir, true
	}
	settings := r.Settings()
	if settings.Path != "" {
		r.DependOn(settings.Path)
	}
	return settings.Sources.Locate(remote)
}
