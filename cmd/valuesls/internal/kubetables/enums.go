package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A stringType is a named string of the stable API, such as core.v1.PullPolicy.
type stringType struct {
	marked    bool // with +enum
	constants []string
}

var (
	enumTag   = regexp.MustCompile(`(?m)^\+(k8s:)?enum\b`)
	camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)
)

// readStringTypes reads the named strings in the files that match glob, with their constants in the order written.
// It takes the source, because the published OpenAPI files leave enums out.
func readStringTypes(glob string) (map[string]*stringType, error) {
	files, err := parseAll(glob)
	found := map[string]*stringType{}
	type constant struct {
		goType string
		value  ast.Expr
	}
	var constants []constant
	byName := map[string]ast.Expr{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		prefix := typePrefix(path, files[path])
		for _, declaration := range files[path].Decls {
			group, ok := declaration.(*ast.GenDecl)
			if !ok {
				continue
			}
			for _, spec := range group.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					found[prefix+spec.Name.Name] = &stringType{marked: enumTag.MatchString(group.Doc.Text())}
				case *ast.ValueSpec:
					if typ, value := typedValue(spec); typ != nil {
						constants, byName[spec.Names[0].Name] = append(constants, constant{prefix + types.ExprString(typ), value}), value
					}
				}
			}
		}
	}
	for _, c := range constants {
		if t, text := found[c.goType], textOf(c.value, byName); t != nil && text != "" && !slices.Contains(t.constants, text) {
			t.constants = append(t.constants, text)
		}
	}
	maps.DeleteFunc(found, func(_ string, t *stringType) bool { return len(t.constants) == 0 })
	return found, err
}

// typePrefix returns what the tables write before the name of a file's type: "core.v1.".
func typePrefix(path string, file *ast.File) string {
	return filepath.Base(filepath.Dir(filepath.Dir(path))) + "." + file.Name.Name + "."
}

// typedValue reads `A T = "a"` and `A = T("a")`.
func typedValue(spec *ast.ValueSpec) (typ, value ast.Expr) {
	if len(spec.Values) != 1 {
		return nil, nil
	}
	if conversion, ok := spec.Values[0].(*ast.CallExpr); ok && len(conversion.Args) == 1 {
		return conversion.Fun, conversion.Args[0]
	}
	return spec.Type, spec.Values[0]
}

// textOf returns the text of a string, or of another package's constant such as v1.IPv4Protocol. Anything else gives "".
func textOf(value ast.Expr, byName map[string]ast.Expr) (text string) {
	if imported, ok := value.(*ast.SelectorExpr); ok {
		value = byName[imported.Sel.Name]
	}
	if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
		text, _ = strconv.Unquote(literal.Value)
	}
	return text
}

// isClosed reports whether a field of the type takes only its constants. Not every such type is marked,
// but the API conventions spell their values in CamelCase. Anyone may add a type of condition.
func (t *stringType) isClosed(name string) bool {
	isCondition := strings.HasSuffix(name, "ConditionType")
	followsConvention := !slices.ContainsFunc(t.constants, func(c string) bool { return !camelCase.MatchString(c) })
	return t.marked || (followsConvention && !isCondition)
}

// enumRows lists the types of the newest release and of apimachinery. A constant that is younger than its type is written as "Gt@35".
func enumRows(releases []*release, meta map[string]*stringType) (rows [][]string) {
	all := maps.Clone(releases[len(releases)-1].stringTypes)
	maps.Copy(all, meta)
	for name, t := range all {
		row := []string{name, "open"}
		if t.isClosed(name) {
			row[1] = "closed"
		}
		for _, constant := range t.constants {
			column := constant
			for _, r := range releases {
				if then := r.stringTypes[name]; then != nil && !slices.Contains(then.constants, constant) {
					column = fmt.Sprintf("%s@%d", constant, r.minor+1)
				}
			}
			row = append(row, column)
		}
		rows = append(rows, row)
	}
	return rows
}

// requiredRows lists the fields that an object of each type must have.
func requiredRows(api *openAPI) (rows [][]string) {
	_, all := api.stableDefinitions()
	for _, name := range all {
		if required := api.Definitions[name].Required; len(required) > 0 {
			rows = append(rows, append([]string{strings.TrimSuffix(fieldName(name, ""), ".")}, required...))
		}
	}
	return rows
}
