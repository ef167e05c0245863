package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/lspclient"
)

const (
	chartsOpened = 200
	idleTime     = 30 * time.Second
)

func measureMemory(ctx context.Context, c *chart, all []*chart, scratch string) (err error) {
	s, err := startSession(ctx, c.folder, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Shutdown(ctx)) }()
	fmt.Printf("| Server and worker, on %s | Memory |\n|---|---|\n", c.name)
	row := func(when string, n int) { fmt.Printf("| %s | %d MB |\n", fmt.Sprintf(when, n), memoryOf(s.pid)) }
	d := s.Open(lspclient.URI(c.file()), c.text())
	for i := 1; i <= *edits; i++ {
		if _, err := edit(ctx, d, c.textWith(c.numbers[i%len(c.numbers)], func(n float64) any { return n + float64(i/len(c.numbers)) })); err != nil {
			return err
		}
		if i == 100 || i == *edits/10 || i == *edits {
			row("After %d edits", i)
		}
	}
	for i := 1; i <= chartsOpened; i++ {
		other, folder := all[i%len(all)], filepath.Join(scratch, strconv.Itoa(i))
		if err := os.CopyFS(folder, os.DirFS(other.folder)); err != nil {
			return err
		}
		opened := s.Open(lspclient.URI(filepath.Join(folder, overrideName)), other.text())
		_, err := opened.Pull(ctx)
		opened.Close()
		if err := errors.Join(err, os.RemoveAll(folder)); err != nil {
			return err
		}
		if i == chartsOpened/4 || i == chartsOpened {
			row("After %d more charts opened and closed", i)
		}
	}
	time.Sleep(idleTime / 3)
	before := ticksOf(s.pid)
	time.Sleep(idleTime)
	fmt.Printf("\nCPU in %v of idling with a file open: %d ms\n", idleTime, 10*(ticksOf(s.pid)-before))
	return nil
}

// processTree returns the /proc folders of a process and its children.
func processTree(pid int) []string {
	folders := []string{fmt.Sprint("/proc/", pid)}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, stat := range stats {
		if fields := statFields(filepath.Dir(stat)); len(fields) > parentField && fields[parentField] == strconv.Itoa(pid) {
			folders = append(folders, filepath.Dir(stat))
		}
	}
	return folders
}

// Positions in /proc/PID/stat, counted from after the command's name.
const parentField, userField, systemField = 1, 11, 12

func statFields(folder string) []string {
	text, _ := os.ReadFile(filepath.Join(folder, "stat"))
	_, rest, _ := strings.Cut(string(text), ") ")
	return strings.Fields(rest)
}

// ticksOf returns a process tree's CPU time in hundredths of a second.
func ticksOf(pid int) (ticks int) {
	for _, folder := range processTree(pid) {
		if fields := statFields(folder); len(fields) > systemField {
			user, _ := strconv.Atoi(fields[userField])
			system, _ := strconv.Atoi(fields[systemField])
			ticks += user + system
		}
	}
	return ticks
}

// memoryOf returns a process tree's proportional set size in MB, which counts the shared binary once.
func memoryOf(pid int) (total int) {
	for _, folder := range processTree(pid) {
		text, _ := os.ReadFile(filepath.Join(folder, "smaps_rollup"))
		_, rest, _ := strings.Cut(string(text), "Pss:")
		var kB int
		_, _ = fmt.Sscan(rest, &kB)
		total += kB
	}
	return total / 1024
}
