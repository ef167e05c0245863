package review

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// Pair is a release on both sides. One of them does not exist if it is added or removed.
type Pair struct{ Before, After Release }

// Latest returns the release after the change, or before it if it is removed.
func (p Pair) Latest() Release {
	if p.After.Exists() {
		return p.After
	}
	return p.Before
}

// pairing holds the pairs that some releases make, and the releases that are left over.
type pairing struct {
	byBefore, byAfter map[release.ID]Pair
	removed, added    []Release
}

func (p pairing) find(r *Review, one Release) (Pair, bool) {
	byID := p.byAfter
	if one.side == r.Before {
		byID = p.byBefore
	}
	pair, found := byID[one.ID]
	return pair, found
}

func (p pairing) has(r *Review, one Release) bool {
	_, isPaired := p.find(r, one)
	isSame := func(other Release) bool { return other.side == one.side && other.ID == one.ID }
	return isPaired || slices.ContainsFunc(p.removed, isSame) || slices.ContainsFunc(p.added, isSame)
}

// groupKey names the releases that are paired among themselves. One field is set.
type groupKey struct {
	home, layer string
	parent      release.ID
}

// pairOf finds the counterpart of a release on the other side.
func (r *Review) pairOf(ctx context.Context, one Release) (Pair, error) {
	group, err := r.groupOf(ctx, one)
	if err != nil {
		return Pair{}, err
	}
	pair, found := group.find(r, one)
	if !found && one.Parent == nil {
		moved, err := r.moved.get(struct{}{}, func() (pairing, error) { return r.pairMoved(ctx) })
		if err != nil {
			return Pair{}, err
		}
		pair, _ = moved.find(r, one)
	}
	// The caller's copy of the release comes with the links that it asks about.
	if one.side == r.Before {
		return Pair{one, pair.After}, nil
	}
	return Pair{pair.Before, one}, nil
}

func (r *Review) groupOf(ctx context.Context, one Release) (pairing, error) {
	if one.Parent == nil {
		group, err := r.pairIn(ctx, r.homeOf(one))
		if err != nil || group.has(r, one) {
			return group, err
		}
		// A release that lists values-${env}.yaml shows only in the links of each file that fits.
		path := r.nameAfter(one.side, one.Links.Path)
		return r.pairAmong(ctx, groupKey{layer: path}, path, func(Release) bool { return true })
	}
	parents, err := r.pairOf(ctx, Release{one.Parent, one.Links, one.side})
	if err != nil || !parents.Before.Exists() || !parents.After.Exists() {
		return pairing{}, err
	}
	return r.groups.get(groupKey{parent: parents.After.ID}, func() (pairing, error) {
		before, err := childrenOf(ctx, parents.Before)
		if err != nil {
			return pairing{}, err
		}
		after, err := childrenOf(ctx, parents.After)
		return r.pair(before, after, r.sameFileKeys()), err
	})
}

// homeOf returns the file, by its name after the change, among whose releases the counterpart is looked for first.
func (r *Review) homeOf(one Release) string { return r.nameAfter(one.side, home(one)) }

// home returns the file that declares a release, or else the one that it is guessed for.
func home(one Release) string {
	if n := len(one.Layers); n > 0 {
		return cmp.Or(one.ID.Declared.File, one.Layers[n-1].Root.File)
	}
	return cmp.Or(one.ID.Declared.File, one.Links.Path)
}

func (r *Review) nameAfter(side *Side, path string) string {
	if side == r.Before {
		return cmp.Or(r.newName[path], path)
	}
	return path
}

func (r *Review) nameBefore(path string) string { return cmp.Or(r.oldName[path], path) }

// pairIn pairs the releases that have a file as their home.
func (r *Review) pairIn(ctx context.Context, path string) (pairing, error) {
	return r.pairAmong(ctx, groupKey{home: path}, path, func(one Release) bool { return r.homeOf(one) == path })
}

// pairAmong pairs the selected releases of a file, apart from the children of an app of apps.
func (r *Review) pairAmong(ctx context.Context, key groupKey, path string, selected func(Release) bool) (pairing, error) {
	return r.groups.get(key, func() (pairing, error) {
		isElsewhere := func(one Release) bool { return one.Parent != nil || !selected(one) }
		before, err := r.Before.releasesOf(ctx, r.nameBefore(path))
		if err != nil {
			return pairing{}, err
		}
		after, err := r.After.releasesOf(ctx, path)
		return r.pair(slices.DeleteFunc(before, isElsewhere), slices.DeleteFunc(after, isElsewhere), r.sameFileKeys()), err
	})
}

// pairMoved pairs the releases whose declaration has been cut from one file and pasted into another.
func (r *Review) pairMoved(ctx context.Context) (pairing, error) {
	var removed, added []Release
	for _, path := range r.changed {
		group, err := r.pairIn(ctx, path)
		if err != nil {
			return pairing{}, err
		}
		removed, added = append(removed, group.removed...), append(added, group.added...)
	}
	isUnnamed := func(one Release) bool { return one.Name == "" }
	return r.pair(slices.DeleteFunc(removed, isUnnamed), slices.DeleteFunc(added, isUnnamed), []keyFunc{
		func(one Release) string { return fmt.Sprint(address(one), chartName(one), r.layerFiles(one)) },
		func(one Release) string { return fmt.Sprint(address(one), chartName(one)) },
	}), nil
}

func childrenOf(ctx context.Context, parent Release) ([]Release, error) {
	side := parent.side
	links, err := side.Nested.Links(ctx, home(rootOf(parent)))
	if err == nil {
		links, err = side.Nested.WithChildren(ctx, links, []*release.Release{rootOf(parent).Release})
	}
	if err != nil {
		return nil, err
	}
	return side.each(links, links.ChildrenOf(parent.Release)), nil
}

func rootOf(one Release) Release {
	for one.Parent != nil {
		one.Release = one.Parent
	}
	return one
}

// A keyFunc gives the same text for releases that may be the same one, or "" if it does not apply.
type keyFunc func(Release) string

// sameFileKeys lists the ways to recognise a release among those of its file or parent, the surest first.
func (r *Review) sameFileKeys() []keyFunc {
	return []keyFunc{
		func(one Release) string { return fmt.Sprint(address(one), chartName(one), r.layerFiles(one)) },
		func(one Release) string { return fmt.Sprint(address(one), chartName(one)) },
		address,
		// The folder of its overlay, or the file of its parent, has been renamed.
		func(one Release) string {
			if one.Root == "" && one.Parent == nil {
				return ""
			}
			return fmt.Sprintf("%q %q %q %q", one.Name, one.Namespace, r.nameAfter(one.side, one.Root), r.layerFiles(one))
		},
		// It has been given another name or namespace.
		func(one Release) string {
			return fmt.Sprintf("%q %q %q", one.Instance, chartName(one), r.layerFiles(one))
		},
	}
}

// address says where a release is installed.
func address(one Release) string {
	return fmt.Sprintf("%q %q %q %t", one.Name, one.Namespace, one.Instance, one.IsBareChart())
}

func chartName(one Release) string {
	return cmp.Or(one.Chart.Name, one.ChartName, filepath.Base(one.Chart.Path))
}

func (r *Review) layerFiles(one Release) (files []string) {
	for _, l := range one.Layers {
		files = append(files, r.nameAfter(one.side, l.Root.File))
	}
	return slices.Compact(files)
}

// pair tries each key in turn on the releases that are left. A wrong pair would raise false alarms, so a key must
// leave no doubt. Only releases that are alike in all that the first key looks at are paired by their order.
func (r *Review) pair(before, after []Release, keys []keyFunc) pairing {
	p := pairing{byBefore: map[release.ID]Pair{}, byAfter: map[release.ID]Pair{}, removed: before, added: after}
	for i, keyOf := range keys {
		earlier := groupBy(p.removed, keyOf)
		for key, later := range groupBy(p.added, keyOf) {
			isAmbiguous := len(later) != len(earlier[key]) || (len(later) > 1 && i > 0)
			if key == "" || isAmbiguous {
				continue
			}
			for j := range later {
				pair := Pair{earlier[key][j], later[j]}
				p.byBefore[pair.Before.ID], p.byAfter[pair.After.ID] = pair, pair
			}
		}
		p.removed = slices.DeleteFunc(p.removed, func(one Release) bool { return p.byBefore[one.ID].After.Exists() })
		p.added = slices.DeleteFunc(p.added, func(one Release) bool { return p.byAfter[one.ID].Before.Exists() })
	}
	return p
}

func groupBy(releases []Release, keyOf keyFunc) map[string][]Release {
	groups := map[string][]Release{}
	for _, one := range releases {
		key := keyOf(one)
		groups[key] = append(groups[key], one)
	}
	return groups
}
