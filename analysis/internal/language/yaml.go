package language

import (
	"errors"
	"io"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

var (
	yamlLine     = lazyregexp.New(`^yaml: line (\d+):`)
	yamlWordings = []wording{
		{"unknown anchor", "an alias has no anchor, or a string that starts with * lacks its quotes"},
		{"mapping values are not allowed", "a key is indented too far, or a string with a colon lacks its quotes"},
		{"expected key", "a line is indented wrongly, or text follows a closing quote"},
		{"expected '-' indicator", "a line of a list is indented wrongly"},
		{"expected ':'", "a key is not followed by a colon"},
		{"expected ','", "a comma or closing bracket is missing"},
		{"tab character", "a line is indented with a tab"},
		{"cannot start any token", "a line is indented with a tab, or a string that starts with a sign lacks its quotes"},
		{"escape", "a backslash starts no valid escape"},
		{"end of stream", endsEarly},
	}
)

// parseYAML judges the syntax alone. Repeated keys and unknown tags are up to the program.
func parseYAML(text string) *Fault {
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return &Fault{YAML, lineOfYAMLError(text, err), reasonFor(err.Error(), yamlWordings, "a key or value is malformed")}
		}
		for _, root := range document.Content {
			if fault := parseRules(root); fault != nil {
				return fault
			}
		}
	}
}

// lineOfYAMLError finds the line with which the error arises. The parser often names the start of the block around it.
func lineOfYAMLError(text string, err error) int {
	lines := strings.SplitAfter(text, "\n")
	named := 0
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil {
		named, _ = strconv.Atoi(match[1])
	}
	from := min(max(named-1, 0), len(lines)-1)
	return from + sort.Search(len(lines)-1-from, func(n int) bool {
		return firstYAMLError(strings.Join(lines[:from+n+1], "")).Error() == err.Error()
	})
}

// firstYAMLError returns [io.EOF] if there is none.
func firstYAMLError(text string) (err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); err == nil; {
		err = decoder.Decode(new(yaml.Node))
	}
	return err
}

// parseRules parses the expressions of a document that has the form of Prometheus' rule files.
func parseRules(root *yaml.Node) *Fault {
	for _, group := range child(root, "groups").Content {
		// vmalert has groups in other languages.
		if language := child(group, "type").Value; language != "" && language != "prometheus" {
			continue
		}
		for _, rule := range child(group, "rules").Content {
			expr := child(rule, "expr")
			if isRule := child(rule, "alert").Value != "" || child(rule, "record").Value != ""; !isRule || expr.Kind != yaml.ScalarNode {
				continue
			}
			if fault := (Text{Language: PromQL, Content: expr.Value}).findFault(); fault != nil {
				if expr.Style == yaml.LiteralStyle {
					fault.Line += expr.Line
				} else {
					fault.Line = expr.Line - 1
				}
				return fault
			}
		}
	}
	return nil
}

// child returns the value of a key, or an empty node.
func child(parent *yaml.Node, key string) *yaml.Node {
	for i := 0; parent.Kind == yaml.MappingNode && i+1 < len(parent.Content); i += 2 {
		if parent.Content[i].Value == key {
			return parent.Content[i+1]
		}
	}
	return &yaml.Node{}
}
