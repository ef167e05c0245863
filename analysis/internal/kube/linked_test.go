package kube

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

var updateMarkers = flag.Bool("update-markers", false, "write linked.json from the source of the linked types")

const (
	monitoringAPIs = "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/"
	gatewayAPIs    = "sigs.k8s.io/gateway-api/apis/"
)

func packageDir(t *testing.T, pkg string) string {
	t.Helper()
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", pkg).Output()
	if err != nil {
		t.Fatal(pkg, err)
	}
	return strings.TrimSpace(string(dir))
}

// TestLinkedMarkers generates linked.json. After an upgrade of either module, run it with -update-markers.
func TestLinkedMarkers(t *testing.T) {
	table, bases := map[string]markers{}, map[string]string{}
	for _, pkg := range []string{
		monitoringAPIs + "v1", monitoringAPIs + "v1alpha1",
		gatewayAPIs + "v1", gatewayAPIs + "v1beta1", gatewayAPIs + "v1alpha2", gatewayAPIs + "v1alpha3",
	} {
		paths, _ := filepath.Glob(filepath.Join(packageDir(t, pkg), "*.go"))
		for _, path := range paths {
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.HasSuffix(path, "_test.go") {
				readMarkers(pkg, file, table, bases)
			}
		}
	}
	for name, base := range bases { // type HTTPRoute v1.HTTPRoute
		for key, m := range maps.Clone(table) {
			if field, ok := strings.CutPrefix(key, base+"."); ok {
				table[name+"."+field] = m
			}
		}
	}
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(table)) {
		entry, _ := json.Marshal(table[key])
		lines = append(lines, fmt.Sprintf("%q: %s", key, entry))
	}
	text := "{\n" + strings.Join(lines, ",\n") + "\n}\n"
	if *updateMarkers {
		if err := os.WriteFile("linked.json", []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if text != string(linkedMarkers) || len(markersByName()) != len(table) {
		t.Error("linked.json is out of date: run this test with -update-markers")
	}
}

func readMarkers(pkg string, file *ast.File, table map[string]markers, bases map[string]string) {
	add := func(name string, doc *ast.CommentGroup) {
		if m := markersIn(doc.Text()); m.Schema != nil || m.Required {
			table[name] = m
		}
	}
	for _, decl := range file.Decls {
		decl, ok := decl.(*ast.GenDecl)
		if !ok || decl.Tok != token.TYPE {
			continue
		}
		spec := decl.Specs[0].(*ast.TypeSpec)
		if spec.Assign.IsValid() {
			continue
		}
		name := markedName(pkg, spec.Name.Name)
		add(name, decl.Doc)
		switch definition := spec.Type.(type) {
		case *ast.SelectorExpr:
			bases[name] = markedName(filepath.Dir(pkg)+"/v1", definition.Sel.Name)
		case *ast.StructType:
			for _, field := range definition.Fields.List {
				for _, id := range field.Names {
					add(name+"."+id.Name, field.Doc)
				}
			}
		}
	}
}

// The experimental channel of the Gateway API takes all that the standard one does, so its markers win.
var markerPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^\+kubebuilder:validation:(\w+):?=(.*)$`),
	regexp.MustCompile(`(?m)^<gateway:experimental:validation:(\w+)=(.*)>$`),
}

func markersIn(comment string) (m markers) {
	schema := map[string]any{}
	for _, pattern := range markerPatterns {
		for _, match := range pattern.FindAllStringSubmatch(comment, -1) {
			key, text := strings.ToLower(match[1][:1])+match[1][1:], strings.TrimSpace(match[2])
			switch key {
			case "enum":
				var choices []any
				for choice := range strings.SplitSeq(text, ";") {
					choices = append(choices, markerValue(choice))
				}
				schema[key] = choices
			case "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "maxProperties":
				schema[key] = markerValue(text)
			}
		}
	}
	if len(schema) > 0 {
		m.Schema, _ = json.Marshal(schema)
	}
	m.Required = slices.Contains(strings.Split(comment, "\n"), "+required") && !strings.Contains(comment, "+kubebuilder:default")
	return m
}

func markerValue(text string) any {
	if n, err := strconv.Atoi(text); err == nil {
		return n
	}
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

// TestLinkedTypesAgreeWithCRDs holds the linked types against the Gateway API's own CRDs, and those in $MORE_CRDS.
func TestLinkedTypesAgreeWithCRDs(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(packageDir(t, gatewayAPIs+"v1"), "../../config/crd/experimental/*.yaml"))
	more, _ := filepath.Glob(os.Getenv("MORE_CRDS"))
	compared := 0
	for _, path := range append(paths, more...) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, crd := range ScanCRDs(text, path) {
			for _, version := range crd.Versions {
				if linked := LinkedCRD(Kind{Group: crd.Group, Version: version, Kind: crd.Kind}); linked != nil {
					compared++
					ours, theirs := linked.define(version, false), crd.define(version, false)
					compareSchemas(t, crd.Kind+"/"+version+" spec", ours.schema.Properties["spec"], theirs.schema.Properties["spec"])
					if ours.namespaced != theirs.namespaced {
						t.Errorf("%s has another scope", crd.Kind)
					}
				}
			}
		}
	}
	if compared < 15 {
		t.Errorf("only %d versions were compared", compared)
	}
	for kind, crd := range linkedCRDs() {
		if rules, cause := crd.rules(kind.Version); rules == nil {
			t.Errorf("%s: %s", kind, cause)
		}
	}
}

// compareSchemas wants the same fields and types, and no demand of ours that the real schema lacks.
func compareSchemas(t *testing.T, at string, ours, theirs apiextensionsv1.JSONSchemaProps) {
	t.Helper()
	if ours.Type != theirs.Type || ours.XIntOrString != theirs.XIntOrString {
		t.Errorf("%s is %q, want %q", at, ours.Type, theirs.Type)
	}
	for _, name := range ours.Required {
		if !slices.Contains(theirs.Required, name) || theirs.Properties[name].Default != nil {
			t.Errorf("%s.%s is not required", at, name)
		}
	}
	for key, demand := range demandsOf(ours) {
		makesIt := func(s apiextensionsv1.JSONSchemaProps) bool { return demandsOf(s)[key] == demand }
		if !makesIt(theirs) && !slices.ContainsFunc(theirs.AllOf, makesIt) {
			t.Errorf("%s has %s %s, want %s", at, key, demand, demandsOf(theirs)[key])
		}
	}
	for name, property := range theirs.Properties {
		compareSchemas(t, at+"."+name, ours.Properties[name], property)
	}
	if ours.Items != nil && theirs.Items != nil {
		compareSchemas(t, at+"[]", *ours.Items.Schema, *theirs.Items.Schema)
	}
	if ours.AdditionalProperties != nil && theirs.AdditionalProperties != nil {
		compareSchemas(t, at+".*", *ours.AdditionalProperties.Schema, *theirs.AdditionalProperties.Schema)
	}
}

func demandsOf(s apiextensionsv1.JSONSchemaProps) map[string]string {
	s.Properties, s.Items, s.AdditionalProperties, s.Required, s.Description, s.Type = nil, nil, nil, nil, "", ""
	var raw map[string]json.RawMessage
	text, _ := json.Marshal(s)
	_ = json.Unmarshal(text, &raw)
	demands := map[string]string{}
	for key, value := range raw {
		demands[key] = string(value)
	}
	return demands
}
