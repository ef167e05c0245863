package render

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

// maxMissed is the number of missed definitions from which none is left out any more.
const maxMissed = 8

// learn reports whether a template that was left out does exist, and keeps it from now on.
// Its name was computed, or stands in a value.
func (r *Renderer) learn(name string) (exists bool) {
	if slices.Contains(r.library.missed, name) {
		return false
	}
	_, exists = r.library.mentions[name]
	eachTemplate(r.chart, func(_ *chart.Chart, file *chart.File) { exists = exists || strings.HasSuffix(name, "/"+file.Name) })
	if exists {
		r.library.missed = append(r.library.missed, name)
	}
	return exists
}

// selection returns a copy of the chart with just the templates that the job needs.
// Helm parses every file on every render, which is half of its work.
func (r *Renderer) selection(c *chart.Chart, job Job, user values.Map) *chart.Chart {
	selected := copyTree(c)
	run, mentions := r.toRun(selected, job), append(namedInValues(user), r.inDefaults...)
	eachTemplate(selected, func(owner *chart.Chart, file *chart.File) {
		if facts := r.facts[file]; facts.defines || run(owner.ChartFullPath()+"/"+file.Name) {
			mentions = append(mentions, facts.mentions...)
		}
	})
	needed := r.library.needed(mentions)
	eachChart(selected, func(c *chart.Chart) {
		all, prefix := c.Templates, c.ChartFullPath()+"/"
		c.Templates = make([]*chart.File, 0, len(all))
		for _, file := range all {
			name := prefix + file.Name
			skipped := slices.Contains(job.Skip, name)
			if definitions := r.facts[file].definitions; definitions != nil && len(r.library.missed) < maxMissed && !run(name) {
				if text := prune(definitions, needed); text != nil {
					c.Templates = append(c.Templates, &chart.File{Name: file.Name, Data: text})
				}
				continue
			}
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
		return func(name string) bool { return !partial(name) || slices.Contains(r.library.missed, name) }
	}
	run, included := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(job.Only, r.library.missed) {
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
