package main

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A removal is a key of a block map, which is taken out with all that lies below it.
type removal struct {
	file         string
	lines        []string
	line, column int      // of the key, from 1
	path         []string // without the indexes of lists
}

func (r removal) key() string { return r.path[len(r.path)-1] }

func (r removal) letters() string {
	letters := []rune(r.key())
	return string(letters[:min(len(letters), typedLetters)])
}

var freeFormName = regexp.MustCompile(`(?i)(annotations|labels|nodeSelector|env|envVars)$`)

// isInFreeFormMap reports a key that its author made up. It goes by the map's name alone, and never by what completion offers.
func (r removal) isInFreeFormMap() bool {
	isItemField := slices.Contains([]string{"name", "value", "valueFrom"}, r.key()) // env may be a list
	return len(r.path) > 1 && freeFormName.MatchString(r.path[len(r.path)-2]) && !isItemField
}

// typed returns the file with the key's first letters in the place of its entry, and the offset after those.
func (r removal) typed() (text string, cursor int) {
	indent, end := r.column-1, r.line
	for ; end < len(r.lines); end++ {
		content := strings.TrimLeft(r.lines[end], " ")
		depth := len(r.lines[end]) - len(content)
		isBlank := strings.TrimSpace(content) == "" || content[0] == '#'
		isOwnItem := depth == indent && strings.HasPrefix(content, "-") && !strings.HasPrefix(content, "---")
		if !isBlank && !isOwnItem && depth <= indent {
			break
		}
	}
	before := strings.Join(r.lines[:r.line-1], "") + r.lines[r.line-1][:indent] + r.letters()
	return before + "\n" + strings.Join(r.lines[end:], ""), len(before)
}

// removalsIn lists the keys of a file's first document. Text that is no YAML has none.
func removalsIn(file, text string) (all []removal) {
	var document yaml.Node
	if yaml.Unmarshal([]byte(text), &document) != nil {
		return nil
	}
	lines := strings.SplitAfter(text, "\n")
	var visit func(n *yaml.Node, path []string)
	visit = func(n *yaml.Node, path []string) {
		for i, child := range n.Content {
			switch {
			case n.Style == yaml.FlowStyle:
			case n.Kind != yaml.MappingNode:
				visit(child, path)
			case i%2 == 0 && child.Value != "<<":
				own := append(slices.Clip(path), child.Value)
				if !definesAnchor(n.Content[i+1]) { // whose aliases would break
					all = append(all, removal{file, lines, child.Line, child.Column, own})
				}
				visit(n.Content[i+1], own)
			}
		}
	}
	visit(&document, nil)
	return all
}

func definesAnchor(n *yaml.Node) bool {
	return n.Anchor != "" || slices.ContainsFunc(n.Content, definesAnchor)
}
