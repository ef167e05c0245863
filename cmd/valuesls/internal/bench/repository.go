package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const repositoryCharts, repositoryReleases = 30, 1000

// measureRepository checks a repository in which every release has its own name and values.
func measureRepository(charts []*chart, root string) error {
	files, helm := map[string]string{}, 0.0
	for i := range repositoryCharts {
		if err := os.CopyFS(filepath.Join(root, "charts", fmt.Sprint(i)), os.DirFS(charts[i%len(charts)].folder)); err != nil {
			return err
		}
	}
	var settings strings.Builder
	settings.WriteString("releases:\n")
	for i := range repositoryReleases {
		c, file := charts[i%repositoryCharts%len(charts)], fmt.Sprintf("releases/r%d.yaml", i)
		files[file] = c.textWith(c.numbers[i/repositoryCharts%len(c.numbers)], func(n float64) any { return n + 1 })
		fmt.Fprintf(&settings, "  - {name: r%d, chart: ./charts/%d, values: [%s]}\n", i, i%repositoryCharts, file)
		helm += c.helm
	}
	files[".valuesls.yaml"] = settings.String()
	if err := writeFiles(root, files); err != nil {
		return err
	}
	first, err := check(root, "releases")
	if err != nil {
		return err
	}
	second, err := check(root, "releases")
	fmt.Printf("%d releases of %d charts: %.1f s and %d MB, against %.0f s for helm template on each in turn: %.1f times as fast. Same output twice: %t\n",
		repositoryReleases, repositoryCharts, second.seconds, second.memory, helm/1000, helm/1000/second.seconds, bytes.Equal(first.output, second.output))
	return err
}

func writeFiles(root string, files map[string]string) (err error) {
	for name, text := range files {
		path := filepath.Join(root, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	return err
}

type checkResult struct {
	seconds float64
	memory  int // the peak, in MB
	output  []byte
}

func check(root, path string) (c checkResult, err error) {
	var output bytes.Buffer
	cmd := exec.Command(*binary, "check", "--format", "json", path)
	cmd.Dir, cmd.Stdout, cmd.Stderr = root, &output, os.Stderr
	start := time.Now()
	if err := cmd.Start(); err != nil {
		return c, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case err := <-done:
			if cmd.ProcessState.ExitCode() == 1 { // findings
				err = nil
			}
			c.seconds, c.output = time.Since(start).Seconds(), output.Bytes()
			return c, err
		case <-time.After(max(time.Since(start)/20, 20*time.Millisecond)):
			c.memory = max(c.memory, memoryOf(cmd.Process.Pid))
		}
	}
}
