package main

import (
	"regexp"
	"slices"
	"strings"
)

// maxRepeatedPaths keeps advice short where a hook names many files. They lie below the current folder, which is the default.
const maxRepeatedPaths = 4

// arguments returns what another command needs to work on the same files, each after a space.
// It leaves out --set, which may hold a secret, and what came through a pipe.
func (w *workspaceFlags) arguments(paths []string) string {
	var words []string
	for _, flag := range [][2]string{{"--chart", w.chart}, {"--root", w.root}} {
		if flag[1] != "" && !hasLogin(flag[1]) {
			words = append(words, flag[0], flag[1])
		}
	}
	for _, file := range w.values {
		if file != "-" && !strings.HasPrefix(file, "/dev/") {
			words = append(words, "-f", file)
		}
	}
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
	hasLogin  = regexp.MustCompile(`://[^/]*@`).MatchString
	plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
)

func shellQuote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
