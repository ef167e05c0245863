// Package render runs Helm's own engine on a chart: repeatably, on a chosen
// subset of its files, and with its errors taken apart.
//
// Templates are programs that may never end, so a [Renderer] belongs in a worker process.
package render

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Target is the release and cluster that a chart is rendered for.
type Target struct {
	Name, Namespace string
	KubeVersion     string
	Helm            int
	// AssumeAPIs makes the cluster serve every extension that the templates ask about.
	AssumeAPIs bool
}

// Job is one render.
type Job struct {
	Target
	Defaults []byte // the text of the top values.yaml
	// Only lists the files to run, by Helm's names, if Subset is set. Files that they include run too.
	Only   []string
	Subset bool
	// Skip lists files that are known to fail. They count as empty.
	Skip []string
}

// Result is what a job gave: the output of each file that had any, or the first failure.
type Result struct {
	Files   map[string]string
	Failure *Failure
}

// Renderer renders one chart many times. It is not safe for concurrent use.
type Renderer struct {
	chart *chart.Chart
	facts map[*chart.File]*facts
	apis  []string

	defaults []byte
	helm     int
	merger   *Merger
}

// New takes over a loaded chart and replaces its slow and random calls.
func New(c *chart.Chart) *Renderer {
	r := &Renderer{chart: c, facts: map[*chart.File]*facts{}}
	eachTemplate(c, func(_ *chart.Chart, file *chart.File) {
		file.Data = stub(file.Data)
		r.facts[file] = study(file.Data)
		r.apis = append(r.apis, r.facts[file].apis...)
	})
	return r
}

// Render runs a job with the user's values.
func (r *Renderer) Render(job Job, user values.Map) Result {
	if r.merger == nil || r.helm != job.Helm || !bytes.Equal(r.defaults, job.Defaults) {
		defaults, err := chartutil.ReadValues(job.Defaults)
		if err != nil {
			return Result{Failure: &Failure{Kind: Broken, Message: err.Error()}}
		}
		r.defaults, r.helm, r.merger = job.Defaults, job.Helm, NewMerger(r.chart, defaults, job.Helm)
	}
	resolved, merged, err := r.merger.Merge(user)
	if err != nil {
		return Result{Failure: mergeFailure(err)}
	}
	output, err := engine.Render(r.selection(resolved, job), chartutil.Values{
		"Values":       chartutil.Values(merged),
		"Capabilities": capabilities(job.Target, r.apis),
		"Release": map[string]any{
			"Name": job.Name, "Namespace": job.Namespace, "Service": "Helm",
			"IsInstall": true, "IsUpgrade": false, "Revision": 1,
		},
	})
	if err != nil {
		failure := parseFailure(err.Error())
		if job.Subset && failure.Undefined() != "" {
			// A file was included by a name that the template computes.
			job.Subset = false
			return r.Render(job, user)
		}
		return Result{Failure: failure}
	}
	for name, text := range output {
		if strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == "" {
			delete(output, name)
		}
	}
	return Result{Files: output}
}

// selection returns a copy of the chart with just the templates that the job needs.
// Helm parses every file on every render, which is half of its work.
func (r *Renderer) selection(c *chart.Chart, job Job) *chart.Chart {
	selected := copyTree(c)
	run := r.toRun(selected, job)
	eachChart(selected, func(c *chart.Chart) {
		all, prefix := c.Templates, c.ChartFullPath()+"/"
		c.Templates = make([]*chart.File, 0, len(all))
		for _, file := range all {
			name := prefix + file.Name
			skipped := slices.Contains(job.Skip, name)
			if partial(file.Name) || !skipped && run(name) {
				c.Templates = append(c.Templates, file)
				continue
			}
			if r.facts[file].defines {
				folder, base := path.Split(file.Name)
				c.Templates = append(c.Templates, &chart.File{Name: folder + "_" + base, Data: file.Data})
			}
			if skipped {
				// An empty body would not count as a definition.
				c.Templates = append(c.Templates, &chart.File{Name: file.Name, Data: []byte(`{{""}}`)})
			}
		}
	})
	return selected
}

// toRun returns a test for the files that the job asks for, and those that they include by name.
func (r *Renderer) toRun(c *chart.Chart, job Job) func(name string) bool {
	if !job.Subset {
		return func(string) bool { return true }
	}
	run, included := map[string]bool{}, map[string]bool{}
	for _, name := range job.Only {
		run[name] = true
	}
	for grew := true; grew; {
		grew = false
		eachTemplate(c, func(owner *chart.Chart, file *chart.File) {
			name := owner.ChartFullPath() + "/" + file.Name
			if !run[name] && included[owner.Name()+path.Base(name)] {
				run[name], grew = true, true
			}
			if !run[name] && !partial(name) {
				return
			}
			for _, base := range r.facts[file].includedFiles {
				grew = grew || !included[owner.Name()+base]
				included[owner.Name()+base] = true
			}
		})
	}
	return func(name string) bool { return run[name] }
}

func partial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

func eachChart(c *chart.Chart, visit func(*chart.Chart)) {
	visit(c)
	for _, sub := range c.Dependencies() {
		eachChart(sub, visit)
	}
}

func eachTemplate(c *chart.Chart, visit func(*chart.Chart, *chart.File)) {
	eachChart(c, func(c *chart.Chart) {
		for _, file := range c.Templates {
			visit(c, file)
		}
	})
}
