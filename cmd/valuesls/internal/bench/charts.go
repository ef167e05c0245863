package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"
)

// chart is a copy of a chart with an override that Helm renders.
type chart struct {
	name, folder string
	defaults     []byte
	override     map[string]any
	numbers      [][]string // the paths of the whole numbers that the override sets
	helm         float64    // the median milliseconds of helm template with it
}

const (
	overrideName = "values-bench.yaml"
	overrideKeys = 20
	helmRuns     = 7
)

func prepareCharts(from, to string) (charts []*chart, err error) {
	found, _ := filepath.Glob(filepath.Join(from, "*", "Chart.yaml"))
	for _, file := range found {
		c := &chart{name: filepath.Base(filepath.Dir(file))}
		c.folder = filepath.Join(to, c.name)
		if err := os.CopyFS(c.folder, os.DirFS(filepath.Dir(file))); err != nil {
			return nil, err
		}
		if err := c.prepare(); err != nil {
			fmt.Fprintf(os.Stderr, "leaving out %s: %v\n", c.name, err)
			continue
		}
		charts = append(charts, c)
	}
	if len(charts) == 0 {
		return nil, fmt.Errorf("%s has no chart that helm, which must be on PATH, renders", from)
	}
	return charts, nil
}

// prepare builds the override: the chart's first ci/ file if it needs one, and a seeded choice of its numbers.
func (c *chart) prepare() (err error) {
	if c.defaults, err = os.ReadFile(filepath.Join(c.folder, "values.yaml")); err != nil {
		return err
	}
	defaults, err := chartutil.ReadValues(c.defaults)
	if err != nil {
		return err
	}
	c.numbers = smallNumbers(defaults, nil)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(c.numbers), func(i, j int) { c.numbers[i], c.numbers[j] = c.numbers[j], c.numbers[i] })
	if c.numbers = c.numbers[:min(len(c.numbers), overrideKeys)]; len(c.numbers) == 0 {
		return errors.New("its defaults have no number to edit")
	}
	bases, _ := filepath.Glob(filepath.Join(c.folder, "ci", "*.yaml"))
	for _, base := range append([]string{os.DevNull}, bases...) {
		if c.override, err = chartutil.ReadValuesFile(base); err != nil {
			continue
		}
		for _, path := range c.numbers {
			set(c.override, path, get(defaults, path))
		}
		if err = errors.Join(os.WriteFile(c.file(), []byte(c.text()), 0o644), c.timeHelm()); err == nil {
			break
		}
	}
	return err
}

func (c *chart) timeHelm() error {
	var times samples
	for range helmRuns {
		if err := times.time(c.helmTemplate); err != nil {
			return fmt.Errorf("helm template: %w", err)
		}
	}
	c.helm = times.median()
	return nil
}

func (c *chart) helmTemplate() error {
	return exec.Command("helm", "template", c.folder, "-f", c.file()).Run()
}

func (c *chart) file() string { return filepath.Join(c.folder, overrideName) }

func (c *chart) text() string {
	text, _ := yaml.Marshal(c.override)
	return string(text)
}

// textWith returns the override with one value changed.
func (c *chart) textWith(path []string, change func(float64) any) string {
	was := get(c.override, path)
	defer set(c.override, path, was)
	set(c.override, path, change(was.(float64)))
	return c.text()
}

func smallNumbers(table map[string]any, at []string) (paths [][]string) {
	for _, key := range slices.Sorted(maps.Keys(table)) {
		path := append(slices.Clip(at), key)
		switch v := table[key].(type) {
		case map[string]any:
			paths = append(paths, smallNumbers(v, path)...)
		case float64:
			if v >= 1 && v < 30_000 && v == float64(int(v)) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func get(table map[string]any, path []string) any {
	if len(path) == 1 {
		return table[path[0]]
	}
	nested, _ := table[path[0]].(map[string]any)
	return get(nested, path[1:])
}

func set(table map[string]any, path []string, value any) {
	if len(path) > 1 {
		nested, ok := table[path[0]].(map[string]any)
		if !ok {
			nested = map[string]any{}
		}
		set(nested, path[1:], value)
		value = nested
	}
	table[path[0]] = value
}
