package scan

import (
	"path/filepath"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/source/gitignore"
)

// inherited returns the rules that the folders above dir have for it.
func inherited(files source.Files, repository, dir string) gitignore.Rules {
	var rules gitignore.Rules
	for above := range Upwards(dir) {
		if above != dir && source.Under(repository, above) {
			rules = append(gitignore.Read(files, above, ".gitignore"), rules...)
		}
	}
	return append(gitignore.Read(files, repository, filepath.Join(".git", "info", "exclude")), rules...)
}

// IsIgnored reports whether Git ignores a path below root, or a folder that holds it. The path need not exist.
func IsIgnored(files source.Files, root, path string) bool {
	for at := range Upwards(path) {
		if at == root || !source.Under(root, at) {
			break
		}
		rules := inherited(files, root, at)
		// What is missing may be a file or a folder.
		if rules.Match(at, true) || (at == path && rules.Match(at, false)) {
			return true
		}
	}
	return false
}

// SourceIgnore is the file that keeps paths of a repository out of what Flux applies.
const SourceIgnore = ".sourceignore"

// IgnoredByFlux returns a test of whether an entry of dir never reaches Flux, as Git or a .sourceignore below root leaves it out.
func IgnoredByFlux(files source.Files, root, dir string) func(source.Entry) bool {
	var ofGit, ofFlux gitignore.Rules
	for above := range Upwards(dir) {
		if source.Under(root, above) {
			ofGit, ofFlux = append(gitignore.Read(files, above, ".gitignore"), ofGit...), append(gitignore.Read(files, above, SourceIgnore), ofFlux...)
		}
	}
	return func(e source.Entry) bool {
		path := filepath.Join(dir, e.Name)
		// Git keeps a file that is added in spite of a pattern, so only its folders are left out.
		return ofFlux.Match(path, e.Type.IsDir()) || (e.Type.IsDir() && ofGit.Match(path, true))
	}
}
