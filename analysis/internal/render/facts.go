package render

import (
	"bytes"
	"path"
	"regexp"
)

// facts is what a template's text says about its ties to other files and to the cluster.
type facts struct {
	defines       bool
	includedFiles []string // base names
	apis          []string
}

var (
	definition = regexp.MustCompile(`\{\{-?\s*(define|block)\s`)
	fileName   = regexp.MustCompile(`BasePath[^}]*?"([^"\s]+\.\w+)"|"[^"\s]*(/[^"\s]+\.\w+)"[^}]*BasePath`)
	apiQuery   = regexp.MustCompile(`APIVersions\.Has\s+"([^"]+)"`)
)

func study(text []byte) *facts {
	f := &facts{defines: (bytes.Contains(text, []byte("define")) || bytes.Contains(text, []byte("block"))) && definition.Match(text)}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("BasePath")) {
			for _, match := range fileName.FindAllSubmatch(line, -1) {
				f.includedFiles = append(f.includedFiles, path.Base(string(match[1])+string(match[2])))
			}
		}
	}
	for _, match := range apiQuery.FindAllSubmatch(text, -1) {
		f.apis = append(f.apis, string(match[1]))
	}
	return f
}
