package analysis

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v3/pkg/chart"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/charts"
	"github.com/valuesls/valuesls/analysis/internal/instance"
	"github.com/valuesls/valuesls/analysis/internal/render"
	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/testtools"
)

var (
	repositories = flag.String("repositories", "", "the Git work trees for BenchmarkRepositories, separated by spaces")
	sampleSize   = flag.Int("sample", 10, "how many values files of each repository are checked alone, and how many are changed")
)

// BenchmarkRepositories times the built binary on real repositories, beside helm template on the same releases.
// docs/performance.md describes the figures, and make bench runs it.
func BenchmarkRepositories(b *testing.B) {
	for _, from := range strings.Fields(*repositories) {
		b.Run(filepath.Base(from), func(b *testing.B) {
			r := openRepository(b, from)
			helm := r.timeHelm()
			full := r.timeCheck(".")
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(r.releases)), "releases")
			b.ReportMetric(float64(r.rendered), "rendered")
			b.ReportMetric(helm, "helm-s")
			b.ReportMetric(full, "check-s")
			b.ReportMetric(full/helm, "check/helm")
			r.report("file/helm", r.timeSingleFiles(), 1)
			r.report("since-%", r.timeChanges(), full/100)
		})
	}
}

// repository is a copy of a work tree, with every release that has its chart at hand.
type repository struct {
	*testing.B
	root     string
	releases []*instance.Instance
	readers  map[string][]*instance.Instance // of each file that is checked
	// These come from Helm.
	seconds  map[*instance.Instance]float64
	rendered int
}

func openRepository(b *testing.B, from string) *repository {
	r := &repository{B: b, root: b.TempDir(), readers: map[string][]*instance.Instance{}, seconds: map[*instance.Instance]float64{}}
	r.must(os.CopyFS(r.root, os.DirFS(from)))
	w, err := Open([]string{r.root}, Options{})
	r.must(err)
	defer w.Close()
	s := w.Snapshot()
	targets, err := s.Targets([]string{r.root})
	r.must(err)
	known := map[instance.Key]*instance.Instance{}
	for _, path := range targets {
		links := s.linksWithChildren(b.Context(), path)
		for in := range s.instances(links) {
			if in.Chart == nil || in.Chart.Helm.Metadata.Type == "library" {
				continue
			}
			key := links.KeyOf(in.Release)
			if known[key] == nil {
				known[key], r.releases = in, append(r.releases, in)
			}
			r.readers[path] = append(r.readers[path], known[key])
		}
	}
	return r
}

func (r *repository) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// timeHelm runs helm template on each release in turn. A release that Helm refuses counts with the time that the refusal takes.
func (r *repository) timeHelm() (seconds float64) {
	helm, scratch := testtools.Program(r, "helm"), r.TempDir()
	for _, in := range r.releases {
		folder, valuesFile := filepath.Join(scratch, fmt.Sprint(in.Chart.ID, in.Release.IsBareChart())), filepath.Join(scratch, "values.yaml")
		if _, err := os.Stat(folder); err != nil {
			r.writeChart(folder, in.Chart.Bundle, in.Chart.Helm)
			r.write(filepath.Join(folder, "values.yaml"), in.Defaults.Text)
		}
		r.writeYAML(valuesFile, render.WithStandIns(in.Values))
		apis := slices.Concat(in.Target.APIVersions, in.CRDs().APIVersions())
		cmd := exec.Command(helm, "template", in.Target.Name, folder, "--namespace", in.Target.Namespace, "--values", valuesFile,
			"--kube-version", in.KubeVersionToRender(), "--api-versions", strings.Join(apis, ","))
		start := time.Now()
		if cmd.Run() == nil {
			r.rendered++
		}
		r.seconds[in] = time.Since(start).Seconds()
		seconds += r.seconds[in]
	}
	return seconds
}

// writeChart writes a chart as valuesls has it: with the dependencies that it found elsewhere, and without those that it lacks.
func (r *repository) writeChart(folder string, bundle *charts.Bundle, loaded *chart.Chart) {
	for name, data := range bundle.Files {
		if name != "requirements.yaml" {
			r.write(filepath.Join(folder, name), data)
		}
	}
	metadata := *loaded.Metadata
	metadata.Dependencies = slices.DeleteFunc(slices.Clone(metadata.Dependencies), func(d *chart.Dependency) bool {
		return !slices.ContainsFunc(loaded.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == d.Name })
	})
	r.writeYAML(filepath.Join(folder, "Chart.yaml"), metadata)
	for i, sub := range bundle.Subcharts {
		r.writeChart(filepath.Join(folder, "charts", strconv.Itoa(i)), sub, loaded.Dependencies()[i])
	}
}

func (r *repository) write(path string, data []byte) {
	r.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)))
}

func (r *repository) writeYAML(path string, value any) {
	text, err := yaml.Marshal(value)
	r.must(err)
	r.write(path, text)
}

// timeCheck runs valuesls check with an empty cache.
func (r *repository) timeCheck(args ...string) (seconds float64) {
	cmd := exec.Command(os.Getenv("VALUESLS_BINARY"), append([]string{"check"}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.root, append(os.Environ(), "VALUESLS_CACHE="+r.TempDir()), os.Stderr
	start := time.Now()
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 { // 1 is for findings
		r.Fatal(err)
	}
	return time.Since(start).Seconds()
}

// timeSingleFiles checks some values files alone. It gives each time as a multiple of Helm's for the releases that read the file.
func (r *repository) timeSingleFiles() (ratios []float64) {
	var files []string
	for _, in := range r.releases {
		for _, layer := range in.Release.Layers {
			if file := layer.Span().File; r.readers[file] != nil && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range sample(files) {
		helm := 0.0
		for _, in := range r.readers[file] {
			helm += r.seconds[in]
		}
		ratios = append(ratios, r.timeCheck(file)/helm)
	}
	return ratios
}

// timeChanges raises some numbers in turn, each of which only one release gets, and runs check --since.
func (r *repository) timeChanges() (seconds []float64) {
	for _, at := range sample(r.numbersOfOneRelease()) {
		text, err := os.ReadFile(at.File)
		r.must(err)
		n, err := strconv.Atoi(string(text[at.Start:at.End]))
		if err != nil {
			continue // it is written in another way
		}
		r.write(at.File, slices.Concat(text[:at.Start], []byte(strconv.Itoa(n+1)), text[at.End:]))
		seconds = append(seconds, r.timeCheck("--since", "HEAD"))
		r.write(at.File, text)
	}
	return seconds
}

func (r *repository) numbersOfOneRelease() (numbers []source.Span) {
	isParent, receivers := map[string]bool{}, map[source.Span]int{}
	for _, in := range r.releases {
		if parent := in.Release.Parent; parent != nil {
			isParent[parent.Chart.Path] = true
		}
	}
	for _, in := range r.releases {
		if isParent[in.Chart.Path] || in.Release.IsBareChart() {
			continue
		}
		for v := range in.Written() {
			if v.Type() == values.Integer {
				numbers = append(numbers, v.Span())
				receivers[v.Span()]++
			}
		}
	}
	return slices.DeleteFunc(numbers, func(at source.Span) bool { return receivers[at] > 1 })
}

func sample[T any](all []T) []T {
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(len(all), *sampleSize)]
}

func (r *repository) report(name string, figures []float64, unit float64) {
	if len(figures) == 0 {
		return
	}
	slices.Sort(figures)
	r.ReportMetric(figures[len(figures)/2]/unit, "median-"+name)
	r.ReportMetric(figures[len(figures)-1]/unit, "worst-"+name)
}
