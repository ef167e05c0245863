package deploy

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/config"
	"github.com/valuesls/valuesls/analysis/internal/deploy/scan"
	"github.com/valuesls/valuesls/analysis/internal/source"
)

// Targets lists, sorted, the files at or below paths that are worth checking,
// and the layers that flags name. With only a chart, that is its values.yaml.
// A folder outside the workspace becomes part of it.
func (f *Finder) Targets(files source.Files, paths []string) ([]string, error) {
	return f.TargetsAmong(files, paths, func(string) bool { return true })
}

// TargetsAmong is like [Finder.Targets], and looks only at the selected files of a folder.
func (f *Finder) TargetsAmong(files source.Files, paths []string, selected func(path string) bool) ([]string, error) {
	files, forget := files.Memoized()
	defer forget()
	targets := f.flags.paths()
	if own := ownValues(f.flags.chart.Path); len(paths)+len(targets) == 0 && f.flags.chart.Path != "" {
		if _, err := files.Read(own); err == nil {
			targets = append(targets, own)
		}
	}
	for _, given := range paths {
		path, err := filepath.Abs(given)
		if err != nil {
			return nil, err
		}
		info, err := files.Stat(path)
		switch {
		case err == nil && !info.Type.IsDir():
			targets = append(targets, path)
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%s does not exist", given)
		case err != nil:
			return nil, err
		default:
			below, err := f.targetsBelow(files, path, selected)
			if err != nil {
				return nil, err
			}
			targets = append(targets, below...)
		}
	}
	slices.Sort(targets)
	return f.oneNameEach(files, slices.Compact(targets)), nil
}

// oneNameEach keeps one of the paths that lead to the same file, since checking it covers
// them all: the file itself, or else the first link. A chart's own values.yaml and a deploy tool's
// file always stay, as they mean something else in each folder.
func (f *Finder) oneNameEach(files source.Files, paths []string) []string {
	declares := func(path string) bool { return f.view(files, path).record(path).declares }
	kept := map[string]string{}
	for _, path := range paths {
		target := files.Resolve(path)
		if kept[target] == "" || !files.IsLink(path) {
			kept[target] = path
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return kept[files.Resolve(path)] != path && !isOwnValues(files, path) && !declares(path)
	})
}

func (f *Finder) targetsBelow(files source.Files, dir string, selected func(string) bool) ([]string, error) {
	paths, complete := scan.Files(files.Saved(), dir)
	if !complete {
		return nil, fmt.Errorf("%s holds too many files: name the folders to check", dir)
	}
	f.AddRoots(files, []string{dir})
	paths = slices.DeleteFunc(paths, func(path string) bool { return !selected(path) })
	v := f.view(files, paths...)
	configs := map[string]*config.Config{}
	return slices.DeleteFunc(paths, func(path string) bool {
		if !f.worthChecking(files, v, path) {
			return true
		}
		folder := filepath.Dir(path)
		if configs[folder] == nil {
			configs[folder] = f.configIn(files, folder)
		}
		return configs[folder].Excludes(path)
	}), nil
}

func (f *Finder) worthChecking(files source.Files, v *view, path string) bool {
	r := v.record(path)
	if isLayerByName := r.isValues && !f.isCopied(files, path); isLayerByName || r.declares || isConfig(path) {
		return true
	}
	if findings, gaps := v.Deployments().Problems(path); len(findings)+len(gaps) > 0 {
		return true
	}
	_, linked := f.links[path]
	hasOtherNames := r.target != "" && len(v.saved.namesByTarget()[r.target]) > 1
	mayBeLayer := linked || r.isValues || hasOtherNames
	if !mayBeLayer && len(v.users(path))+len(v.patternUsers(path))+len(v.Deployments().Needing(v.keysOf(path)...)) == 0 {
		return false
	}
	result := f.Outline(files, path)
	return len(result.Releases)+len(result.Findings) > 0
}

// HoldsFolder reports whether path is a folder of the workspace.
func (f *Finder) HoldsFolder(files source.Files, path string) bool {
	return files.IsDir(path) && source.UnderAny(*f.roots.Load(), path)
}

// AddRoots makes a root of each folder among the paths that no root holds.
func (f *Finder) AddRoots(files source.Files, paths []string) {
	f.scanning.Lock()
	defer f.scanning.Unlock()
	for _, path := range paths {
		if files.IsDir(path) && !f.HoldsFolder(files, path) {
			f.roots.Store(new(append(slices.Clip(*f.roots.Load()), path)))
			f.scan(files)
		}
	}
}
