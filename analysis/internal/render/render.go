// Package render runs Helm's own engine on a chart: repeatably, on a chosen
// subset of its files, and with its errors taken apart.
//
// Templates are programs that may never end, so a [Renderer] belongs in a worker process.
package render

import (
	"bytes"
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
	chart   *chart.Chart
	facts   map[*chart.File]*facts
	apis    []string
	library library

	defaults   []byte
	helm       int
	merger     *Merger
	inDefaults []string // the definitions that templates within the defaults include
}

// New takes over a loaded chart and replaces its slow and random calls.
func New(c *chart.Chart) *Renderer {
	r := &Renderer{chart: c, facts: map[*chart.File]*facts{}, library: library{mentions: map[string][]string{}}}
	eachTemplate(c, func(_ *chart.Chart, file *chart.File) {
		file.Data = stub(file.Data)
		r.facts[file] = study(file.Name, file.Data)
		for _, d := range r.facts[file].definitions {
			r.library.mentions[d.name] = append(r.library.mentions[d.name], d.mentions...)
		}
		r.apis = append(r.apis, r.facts[file].apis...)
	})
	delete(r.library.mentions, "") // the text before a partial's first definition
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
		r.inDefaults = nil
		eachChart(r.merger.chart, func(c *chart.Chart) { r.inDefaults = append(r.inDefaults, namedInValues(c.Values)...) })
	}
	resolved, merged, err := r.merger.Merge(user)
	if err != nil {
		return Result{Failure: mergeFailure(err)}
	}
	output, err := engine.Render(r.selection(resolved, job, user), chartutil.Values{
		"Values":       chartutil.Values(merged),
		"Capabilities": capabilities(job.Target, r.apis),
		"Release": map[string]any{
			"Name": job.Name, "Namespace": job.Namespace, "Service": "Helm",
			"IsInstall": true, "IsUpgrade": false, "Revision": 1,
		},
	})
	if err != nil {
		failure := parseFailure(err.Error())
		if r.learn(failure.Undefined()) {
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
