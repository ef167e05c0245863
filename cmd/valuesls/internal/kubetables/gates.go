package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
)

// gateDefault is the state of a feature gate from a minor version on. That is -1 if the source names none.
type gateDefault struct {
	from int
	on   bool
}

// gateHistory says for each gate and minor version whether the gate is on by default.
type gateHistory map[string]map[int]bool

// readGates reads the entries of the tables in pkg/features, which have one of these forms:
//
//	Gate: {Default: true, PreRelease: featuregate.Beta},
//	Gate: {{Version: version.MustParse("1.30"), Default: true, PreRelease: featuregate.Beta}},
func readGates(kubernetes string) (map[string][]gateDefault, error) {
	files, err := parseAll(filepath.Join(kubernetes, "pkg", "features", "*kube_features.go"))
	gates := map[string][]gateDefault{}
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			entry, ok := n.(*ast.KeyValueExpr)
			if !ok {
				return true
			}
			if defaults := defaultsIn(entry.Value); defaults != nil {
				name := types.ExprString(entry.Key)
				gates[name[strings.LastIndex(name, ".")+1:]] = defaults
			}
			return false
		})
	}
	return gates, err
}

func defaultsIn(spec ast.Expr) (defaults []gateDefault) {
	from := -1
	ast.Inspect(spec, func(n ast.Node) bool {
		if field, ok := n.(*ast.KeyValueExpr); ok {
			switch value := types.ExprString(field.Value); types.ExprString(field.Key) {
			case "Version":
				_, _ = fmt.Sscanf(value, `version.MustParse("1.%d")`, &from)
			case "Default":
				defaults = append(defaults, gateDefault{from, value == "true"})
			}
		}
		return true
	})
	return defaults
}

// gatesOf lets a later release correct what an earlier one said, as a patch may have switched a gate off again.
// A gate that is removed keeps its last state.
func gatesOf(releases []*release) gateHistory {
	history := gateHistory{}
	for _, source := range releases {
		for gate, defaults := range source.gates {
			if history[gate] == nil {
				history[gate] = map[int]bool{}
			}
			for _, d := range defaults {
				if d.from < 0 {
					d.from = source.minor
				}
				for minor := d.from; minor <= releases[len(releases)-1].minor; minor++ {
					history[gate][minor] = d.on
				}
			}
		}
	}
	return history
}

// gateRows lists the gates whose default changes.
func gateRows(history gateHistory, releases []*release) (rows [][]string) {
	for gate, isOn := range history {
		var on []int
		for _, r := range releases {
			if isOn[r.minor] {
				on = append(on, r.minor)
			}
		}
		if len(on) > 0 && len(on) < len(releases) {
			rows = append(rows, []string{gate, ranges(on)})
		}
	}
	return rows
}

var (
	gateTag  = regexp.MustCompile(`\+featureGate=([\w,]+)`)
	jsonName = regexp.MustCompile(`json:"(\w*)`)
)

// readFieldGates reads the +featureGate tags in the comments of the stable API types.
func readFieldGates(api string) (map[string][]string, error) {
	files, err := parseAll(filepath.Join(api, "*", "v[0-9]", "types*.go"))
	structs := map[string]*ast.StructType{} // by names such as core.v1.PodSpec
	for path, file := range files {
		prefix := typePrefix(path, file)
		ast.Inspect(file, func(n ast.Node) bool {
			if spec, ok := n.(*ast.TypeSpec); ok {
				structs[prefix+spec.Name.Name], _ = spec.Type.(*ast.StructType)
			}
			return true
		})
	}
	gates := map[string][]string{}
	var addFields func(owner string, s *ast.StructType)
	addFields = func(owner string, s *ast.StructType) {
		if s == nil {
			return
		}
		for _, field := range s.Fields.List {
			if field.Tag == nil {
				continue
			}
			name := jsonName.FindStringSubmatch(field.Tag.Value)
			if isInline := name == nil || name[1] == ""; isInline {
				addFields(owner, structs[owner[:strings.LastIndex(owner, ".")+1]+types.ExprString(field.Type)])
				continue
			}
			for _, tag := range gateTag.FindAllStringSubmatch(field.Doc.Text(), -1) {
				gates[owner+"."+name[1]] = append(gates[owner+"."+name[1]], strings.Split(tag[1], ",")...)
			}
		}
	}
	for name, s := range structs {
		addFields(name, s)
	}
	return gates, err
}

func parseAll(glob string) (map[string]*ast.File, error) {
	paths, err := filepath.Glob(glob)
	files := map[string]*ast.File{}
	for _, path := range paths {
		if files[path], err = parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments); err != nil {
			return nil, err
		}
	}
	return files, err
}
