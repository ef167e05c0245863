package charts

import (
	"slices"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"
)

// A loading is one load of a chart.
type loading struct {
	Request
	*inputs
	budget
}

// load returns its inputs also if it fails.
func load(r Request) (*Chart, *inputs, error) {
	l := &loading{Request: r, inputs: &inputs{located: map[Dependency]string{}}}
	bundle, err := l.read(r.Path, 0)
	if err != nil {
		return nil, l.inputs, err
	}
	c, err := newChart(r.Path, bundle, l.inputs, l.ifSaved(r.Disk))
	return c, l.inputs, err
}

// read loads a folder or archive, and the dependencies that it lacks.
func (l *loading) read(at string, depth int) (*Bundle, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	found := (&listing{path: at}).list(l.Files, l.Boundary)
	l.listings = append(l.listings, found)
	bundle, err := found.read(l.Files, &l.budget, depth)
	if err != nil {
		return nil, err
	}
	// Only the top chart's defaults are read separately.
	if depth > 0 && !found.isArchive {
		if bundle.Files[valuesFile], err = readDefaults(l.Files, at, l.Boundary); err != nil {
			return nil, err
		}
	}
	bundle.valuesUseFiles = l.allFiles
	bundle.outlineTemplates(l.ifSaved(l.Disk))
	if err := l.addDependencies(bundle, depth); err != nil {
		return nil, err
	}
	if bundle.usesFiles() && !found.isArchive {
		return bundle, l.addOtherFiles(bundle, found)
	}
	return bundle, nil
}

// addOtherFiles reads the rest of a chart's folder, which its templates can reach through .Files.
func (l *loading) addOtherFiles(bundle *Bundle, found *listing) error {
	l.readsValuesFiles = l.readsValuesFiles || bundle.mayAskFor(mayNameOverride)
	found.allFiles = true
	all := found.list(l.Files, l.Boundary)
	if all.err != nil {
		found.err = all.err
		return all.err
	}
	// The standard files keep the versions that were read, in case they have changed since.
	isOther := func(name string) bool { return !isStandard(name) }
	for _, e := range all.entries {
		if isOther(e.name) {
			found.entries = append(found.entries, e)
		}
	}
	return found.readInto(bundle.Files, l.Files, &l.budget, isOther)
}

// addDependencies adds the dependencies that are declared but absent, where they can be found elsewhere.
func (l *loading) addDependencies(bundle *Bundle, depth int) error {
	declared, err := bundle.metadata()
	if err != nil {
		return err
	}
	var present []Identity
	for _, sub := range bundle.Subcharts {
		present = append(present, Peek(sub.Files["Chart.yaml"]))
		if err := l.addDependencies(sub, depth+1); err != nil {
			return err
		}
	}
	for _, d := range declared.Dependencies {
		if isProvided(d, declared.Dependencies, present) {
			continue
		}
		wanted := dependencyOf(bundle, d)
		at := l.Locate(wanted)
		l.located[wanted] = at
		if at == "" {
			continue
		}
		sub, err := l.read(at, depth+1)
		if err != nil {
			return err
		}
		id := Peek(sub.Files["Chart.yaml"])
		if !slices.ContainsFunc(present, id.isSameChart) {
			present, bundle.Subcharts = append(present, id), append(bundle.Subcharts, sub)
		}
	}
	return nil
}

// isProvided reports whether one of the present charts stands for d. Two aliases may need two:
//
//   - {name: web, alias: old, version: 1.0.0}
//   - {name: web, alias: new, version: 2.0.0}
//
// Helm also installs a chart whose version fits no entry, so that one stands for all of its name.
func isProvided(d *chart.Dependency, declared []*chart.Dependency, present []Identity) bool {
	return slices.ContainsFunc(present, func(id Identity) bool {
		accepts := func(d *chart.Dependency) bool { return Dependency{Name: d.Name, Version: d.Version}.Accepts(id) }
		fitsNoEntry := !slices.ContainsFunc(declared, accepts)
		return accepts(d) || (id.Name == d.Name && fitsNoEntry)
	})
}

func dependencyOf(bundle *Bundle, d *chart.Dependency) Dependency {
	declarer := "Chart.yaml"
	if bundle.Files["requirements.yaml"] != nil {
		declarer = "requirements.yaml"
	}
	return Dependency{Name: d.Name, Version: lockedVersion(bundle, d), Repository: d.Repository, Declarer: bundle.PathOf(declarer)}
}

// lockedVersion returns the version that "helm dependency build" installs: the one in the lock file, while that is within the range.
func lockedVersion(bundle *Bundle, d *chart.Dependency) string {
	for _, name := range []string{"Chart.lock", "requirements.lock"} {
		var lock chart.Lock
		if yaml.Unmarshal(bundle.Files[name], &lock) != nil {
			continue // loading the chart reports it
		}
		for _, locked := range lock.Dependencies {
			isSame := locked != nil && locked.Name == d.Name && locked.Repository == d.Repository
			if isSame && (Dependency{Name: d.Name, Version: d.Version}).Accepts(Identity{Name: d.Name, Version: locked.Version}) {
				return locked.Version
			}
		}
	}
	return d.Version
}

// Accepts reports whether a chart with this identity satisfies the dependency.
func (d Dependency) Accepts(id Identity) bool {
	return id.Name == d.Name && (d.Version == "" || chartutil.IsCompatibleRange(d.Version, id.Version))
}
