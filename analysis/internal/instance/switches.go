package instance

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// switchKey is what charts call the switch of a block.
const switchKey = "enabled"

// IsSet reports whether a layer has the key, if only with a null or an unknown value.
func (in *Instance) IsSet(path values.Path) bool {
	_, isKnown := values.Get(in.Values, path)
	return isKnown || slices.ContainsFunc(in.Unknown, path.HasPrefix)
}

// MissingSwitches returns sets of switches that are off, each of which may bring a read of path into play, the smallest first.
// It returns nil if some read needs none. The index only suggests them: a render must confirm a set.
func (in *Instance) MissingSwitches(path values.Path) (sets [][]values.Path) {
	for _, read := range in.Index().Reads(path) {
		if !slices.ContainsFunc(read.Roots, isManifest) {
			continue
		}
		off, needsMore := in.unmetGuards(read)
		if len(off) == 0 && read.Use == tmplindex.Tested && len(read.Path) == len(path) {
			off = in.offAround(path) // the template may ask the inner switch first
		}
		isListed := slices.ContainsFunc(sets, func(set []values.Path) bool { return slices.EqualFunc(set, off, values.Path.Equal) })
		switch {
		case needsMore, isListed:
		case len(off) == 0:
			return nil
		default:
			sets = append(sets, off)
		}
	}
	slices.SortStableFunc(sets, func(a, b []values.Path) int { return len(a) - len(b) })
	return sets
}

func isManifest(template string) bool { return !strings.HasSuffix(template, "NOTES.txt") }

// unmetGuards returns the switches that a read needs on, and whether it needs other values changed too.
func (in *Instance) unmetGuards(read tmplindex.Read) (off []values.Path, needsMore bool) {
	for _, guard := range read.Guards {
		now := in.Effective(guard.Path)
		want, isTest := guard.Want.(bool)
		switch {
		case isTest && values.Truthy(now) == want, values.Equal(now, guard.Want):
		case want && in.isOff(guard.Path):
			off = append(off, guard.Path)
		default:
			needsMore = true
		}
	}
	return off, needsMore
}

// offAround returns the switches of the blocks around path that are off.
func (in *Instance) offAround(path values.Path) (off []values.Path) {
	for n := 1; n < len(path); n++ {
		if own := path[:n].Child(switchKey); !own.Equal(path) && in.Effective(own) == false {
			off = append(off, own)
		}
	}
	return off
}

func (in *Instance) isOff(path values.Path) bool {
	now := in.Effective(path)
	return now == false || (now == nil && path.Key() == switchKey)
}

// IsInDisabledBlock reports whether a layer says "enabled: false" in a block around path.
func (in *Instance) IsInDisabledBlock(path values.Path) bool {
	for n := range path {
		if on, isSet := values.Get(in.Values, path[:n].Child(switchKey)); isSet && !values.Truthy(on) {
			return true
		}
	}
	return false
}

// MayBeSwitchedOnBeside reports whether the release is a guess, and a file in the folder of
// the given one turns on one of the switches. The two may be installed together.
func (in *Instance) MayBeSwitchedOnBeside(file string, switches []values.Path) bool {
	if !in.Release.Guessed {
		return false
	}
	entries, _ := in.Files.ReadDir(filepath.Dir(file)) // a folder that cannot be read shows no such file
	for _, entry := range entries {
		if ext := filepath.Ext(entry.Name); ext != ".yaml" && ext != ".yml" {
			continue
		}
		other := fromFile(in.loader.siblings, in.Files, filepath.Join(filepath.Dir(file), entry.Name), func(text []byte) any {
			return yamldoc.Parse(text).Documents[0].Root.Value
		})
		turnsOn := func(path values.Path) bool {
			on, _ := values.Get(other, path)
			return values.Truthy(on)
		}
		if slices.ContainsFunc(switches, turnsOn) {
			return true
		}
	}
	return false
}
