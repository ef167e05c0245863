package render

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
)

// maxMissed is the number of missed templates from which no definition is pruned any more.
const maxMissed = 8

// addMissed reports whether a template that Helm did not find was only left out, and
// keeps it from now on. That happens to a computed name: `include (print "a" "b") .`.
func (r *Renderer) addMissed(name string) (exists bool) {
	if slices.Contains(r.missed, name) {
		return false
	}
	_, exists = r.references[name]
	eachTemplate(r.chart, func(_ *chart.Chart, file *chart.File) { exists = exists || strings.HasSuffix(name, "/"+file.Name) })
	if exists {
		r.missed = append(r.missed, name)
	}
	return exists
}

// A selection is the templates that one job needs.
type selection struct {
	*Renderer
	skip   []string
	runs   func(name string) bool
	needed map[string]bool // definitions
}

// selectTemplates returns a copy of the chart with just the templates that the job needs.
// Helm parses every file on every render, which is half of its work.
func (r *Renderer) selectTemplates(c *chart.Chart, job Job, includedByValues []string) *chart.Chart {
	selected := copyTree(c)
	s := selection{Renderer: r, skip: job.Skip, runs: r.filesToRun(selected, job)}
	included := slices.Concat(includedByValues, r.missed)
	eachTemplate(selected, func(owner *chart.Chart, file *chart.File) {
		if outline := r.outlines[file]; outline.Defines || s.runs(owner.ChartFullPath()+"/"+file.Name) {
			included = append(included, outline.Includes...)
		}
	})
	s.needed = r.references.reachable(included)
	eachChart(selected, func(c *chart.Chart) {
		all, prefix := c.Templates, c.ChartFullPath()+"/"
		c.Templates = make([]*chart.File, 0, len(all))
		for _, file := range all {
			c.Templates = append(c.Templates, s.filesFor(prefix+file.Name, file)...)
		}
	})
	return selected
}

// filesFor returns what Helm gets in the place of a template file.
func (s selection) filesFor(name string, file *chart.File) (files []*chart.File) {
	outline := s.outlines[file]
	canPrune := outline.Definitions != nil && !s.unprunable && len(s.missed) < maxMissed
	skipped := slices.Contains(s.skip, name)
	switch {
	case canPrune && !s.runs(name):
		if text := prune(file.Data, outline.Definitions, s.needed); text != nil {
			return []*chart.File{{Name: file.Name, Data: text}}
		}
		return nil
	case isPartial(name), s.runs(name) && !skipped:
		return []*chart.File{file}
	}
	if outline.Defines {
		// Under a partial's name it gives its definitions without being run.
		folder, base := path.Split(file.Name)
		files = append(files, &chart.File{Name: folder + "_" + base, Data: file.Data})
	}
	if skipped {
		// Other files may include it, and Helm takes an empty file for one that is not defined.
		files = append(files, &chart.File{Name: file.Name, Data: []byte(`{{""}}`)})
	}
	return files
}

// filesToRun returns a test for the files that the job asks for, and those that they include by name.
func (r *Renderer) filesToRun(c *chart.Chart, job Job) func(name string) bool {
	if !job.Subset {
		return func(name string) bool { return !isPartial(name) || slices.Contains(r.missed, name) }
	}
	run, included := map[string]bool{}, map[string]bool{}
	for _, name := range slices.Concat(job.Only, r.missed) {
		run[name] = true
	}
	for grew := true; grew; {
		grew = false
		eachTemplate(c, func(owner *chart.Chart, file *chart.File) {
			name := owner.ChartFullPath() + "/" + file.Name
			if !run[name] && included[owner.Name()+path.Base(name)] {
				run[name], grew = true, true
			}
			if !run[name] && !isPartial(name) {
				return
			}
			for _, base := range r.outlines[file].IncludedFiles {
				grew = grew || !included[owner.Name()+base]
				included[owner.Name()+base] = true
			}
		})
	}
	return func(name string) bool { return run[name] }
}

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }
