package render

import (
	"bytes"
	"path"
	"regexp"
)

// facts is what a template's text says about its ties to other files and to the cluster.
type facts struct {
	defines       bool
	definitions   []definition // of a partial that can be pruned
	mentions      []string     // the definitions that any other file includes
	includedFiles []string     // base names
	apis          []string
}

var (
	fileName = regexp.MustCompile(`BasePath[^}]*?"([^"\s]+\.\w+)"|"[^"\s]*(/[^"\s]+\.\w+)"[^}]*BasePath`)
	apiQuery = regexp.MustCompile(`APIVersions\.Has\s+"([^"]+)"`)
)

func study(name string, text []byte) *facts {
	f := &facts{defines: mentionsCall(text, "define") || mentionsCall(text, "block")}
	if partial(name) {
		f.definitions = definitionsOf(text)
	}
	if f.definitions == nil {
		f.mentions = namedIn(text)
	}
	for line := range bytes.Lines(text) {
		if bytes.Contains(line, []byte("BasePath")) {
			for _, match := range fileName.FindAllSubmatch(line, -1) {
				f.includedFiles = append(f.includedFiles, path.Base(string(match[1])+string(match[2])))
			}
		}
		if bytes.Contains(line, []byte("APIVersions.Has")) {
			for _, match := range apiQuery.FindAllSubmatch(line, -1) {
				f.apis = append(f.apis, string(match[1]))
			}
		}
	}
	return f
}
