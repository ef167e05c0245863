package main

import (
	"slices"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// maxRepeatedPaths keeps advice short where a hook names many files. They lie below the current folder, which is the default.
const maxRepeatedPaths = 4

// arguments returns what another command needs to work on the same files, each after a space.
// It leaves out --set and its kin, which may hold a secret, and what came through a pipe.
func (w *workspaceFlags) arguments(paths []string) string {
	var words []string
	add := func(flag string, values ...string) {
		for _, value := range values {
			isPipe := value == "-" || strings.HasPrefix(value, "/dev/")
			if value != "" && !isPipe && !hasLogin(value) {
				words = append(words, flag, value)
			}
		}
	}
	add("--chart", w.chart)
	add("-f", w.values...)
	add("--root", w.root)
	add("--crds", w.crds...)
	add("--source", w.sources...)
	add("--var-file", w.varFiles...)
	add("--environment", w.environment)
	add("--release-name", w.releaseName)
	add("-n", w.namespace)
	add("-a", w.apiVersions...)
	add("--kube-version", w.kubeVersion)
	add("--helm-version", w.helmVersion.value)
	isDefault := slices.Equal(paths, []string{"."})
	if !isDefault && w.stdinName == "" && len(paths) <= maxRepeatedPaths {
		words = append(words, paths...)
	}
	var line strings.Builder
	for _, word := range words {
		line.WriteString(" " + shellQuote(word))
	}
	return line.String()
}

var (
	hasLogin  = lazyregexp.New(`://[^/]*@`).MatchString
	plainWord = lazyregexp.New(`^[\w@%+=:,./-]+$`)
)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
