package change

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// View is a value as it is, which is compared, and as it may be shown.
type View struct {
	Real, Shown any
}

// child is wholly hidden if the masks have left nothing in its place.
func (v View) child(step any) View {
	value, _ := values.Get(v.Real, values.Path{step})
	shown, isShown := values.Get(v.Shown, values.Path{step})
	if !isShown && value != nil {
		shown = instance.Hidden
	}
	return View{value, shown}
}

// Field is a place in which an object differs. All that it holds may be shown.
type Field struct {
	// Name is its path for people, such as spec.containers[name=web].image.
	Name string
	// Path finds it for [Comparison.Causes].
	Path values.Path
	// Was and Now are nil where the field is absent, which to Kubernetes is the same as null.
	Was, Now any
	// Lines holds the lines of a text that differ, each after "-" or "+", and those around them after " ". An empty one is a gap.
	Lines []string
	// IsOrder reports that Was and Now name the items of a list, which have changed places.
	IsOrder bool
	Minor   Minor
}

// Minor is a kind of difference that a reviewer seldom needs to see in full, or "".
type Minor string

// The minor differences.
const (
	VersionLabel Minor = "version"
	Checksum     Minor = "checksum"
	CRDSchema    Minor = "schema"
)

// Fields compares an object with its earlier self.
func Fields(was, now View) []Field {
	var w fieldWalker
	w.compare(place{}, was, now)
	return w.found
}

type fieldWalker struct{ found []Field }

// place is a field that is being compared.
type place struct {
	name string
	path values.Path
	// isInMovedItem reports that the path ends at a list, as nothing identifies the item on both sides.
	isInMovedItem bool
}

var plainKey = lazyregexp.New(`^[\w/-]+$`)

func (p place) entry(key, shownKey string) place {
	if !plainKey.MatchString(shownKey) && shownKey != instance.Hidden {
		return p.child("["+strconv.Quote(shownKey)+"]", key)
	}
	if p.name != "" {
		shownKey = "." + shownKey
	}
	return p.child(shownKey, key)
}

func (p place) child(name string, step any) place {
	if p.name += name; !p.isInMovedItem {
		p.path = p.path.Child(step)
	}
	return p
}

func (w *fieldWalker) compare(at place, was, now View) {
	if values.Equal(was.Real, now.Real) {
		return
	}
	wasType, nowType := values.TypeOf(was.Real), values.TypeOf(now.Real)
	isAlike := wasType == nowType
	if key := at.path.Key(); key == "labels" || key == "annotations" {
		isAlike = isMapOrAbsent(was.Real) && isMapOrAbsent(now.Real)
	}
	switch {
	case isAlike && (wasType == values.Object || nowType == values.Object):
		w.compareMaps(at, was, now)
	case isAlike && wasType == values.Array:
		w.compareLists(at, was, now)
	default:
		w.found = append(w.found, Field{
			Name: at.name, Path: at.path, Was: was.Shown, Now: now.Shown, Lines: changedLines(was, now), Minor: minorOf(at.path, was.Real, now.Real),
		})
	}
}

func (w *fieldWalker) compareMaps(at place, was, now View) {
	wasMap, _ := was.Real.(values.Map)
	nowMap, _ := now.Real.(values.Map)
	for _, key := range slices.Sorted(maps.Keys(values.Merge(wasMap, nowMap))) {
		shownKey := key
		if !was.showsKey(key) || !now.showsKey(key) {
			shownKey = instance.Hidden
		}
		w.compare(at.entry(key, shownKey), was.child(key), now.child(key))
	}
}

// showsKey reports false for a key that the map has, and that is masked.
func (v View) showsKey(key string) bool {
	_, isReal := values.Get(v.Real, values.Keys(key))
	_, isShown := values.Get(v.Shown, values.Keys(key))
	return isShown || !isReal
}

var (
	versionLabels = []string{"helm.sh/chart", "chart", "app.kubernetes.io/version"}
	checksumKey   = lazyregexp.New(`(?i)checksum|(^|[^a-z])(hash|sha256)`)
	sha256Sum     = lazyregexp.New(`^[0-9a-f]{64}$`)
)

func minorOf(path values.Path, was, now any) Minor {
	inMetadata := func(part string) bool {
		return path.Parent().Key() == part && strings.HasSuffix(strings.ToLower(path.Parent().Parent().Key()), "metadata")
	}
	isOnBothSides := was != nil && now != nil
	areSums := sha256Sum.MatchString(fmt.Sprint(was)) && sha256Sum.MatchString(fmt.Sprint(now))
	switch {
	case path.HasPrefix(values.Keys("spec", "versions")) && slices.Contains(path, any("openAPIV3Schema")):
		return CRDSchema
	case slices.Contains(path, any("volumeClaimTemplates")):
		return "" // Any change of these makes the upgrade fail.
	case inMetadata("labels") && slices.Contains(versionLabels, path.Key()) && isOnBothSides:
		return VersionLabel
	case inMetadata("annotations") && (checksumKey.MatchString(path.Key()) || areSums):
		return Checksum
	}
	return ""
}

func isMapOrAbsent(v any) bool { return v == nil || values.TypeOf(v) == values.Object }
