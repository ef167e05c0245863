package main

import (
	"go/ast"
	"path/filepath"
	"strings"
)

// readOptions returns the options that relax validation. Kubernetes adds a
// rule together with an option that excuses older objects from it, so the option dates the rule.
func readOptions(kubernetes string) (map[string]bool, error) {
	files, err := parseAll(filepath.Join(kubernetes, "pkg", "apis", "*", "validation", "validation.go"))
	options := map[string]bool{}
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			spec, ok := n.(*ast.TypeSpec)
			if !ok || !strings.HasSuffix(spec.Name.Name, "ValidationOptions") {
				return true
			}
			if s, ok := spec.Type.(*ast.StructType); ok {
				for _, field := range s.Fields.List {
					for _, name := range field.Names {
						if strings.HasPrefix(name.Name, "Allow") || strings.HasPrefix(name.Name, "Skip") {
							options[name.Name] = true
						}
					}
				}
			}
			return false
		})
	}
	return options, err
}

// optionRows lists the options of the newest release that some other lacks.
func optionRows(releases []*release) (rows [][]string) {
	for option := range releases[len(releases)-1].options {
		var present []int
		for _, r := range releases {
			if r.options[option] {
				present = append(present, r.minor)
			}
		}
		if len(present) < len(releases) {
			rows = append(rows, []string{option, ranges(present)})
		}
	}
	return rows
}
