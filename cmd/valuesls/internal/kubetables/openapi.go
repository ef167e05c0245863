package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// openAPI is the description of a server that has every API switched on.
type openAPI struct {
	Paths       map[string]struct{ Post *operation }
	Definitions map[string]*definition
	// withDefaults are the same definitions from OpenAPI 3, which alone states defaults.
	withDefaults map[string]*definition
}

type operation struct {
	Kind kind `json:"x-kubernetes-group-version-kind"`
}

type kind struct{ Group, Version, Kind string }

func (k kind) apiVersion() string { return path.Join(k.Group, k.Version) }

func (k kind) isStable() bool {
	return !strings.Contains(k.Version, "alpha") && !strings.Contains(k.Version, "beta")
}

type definition struct {
	Ref                  string `json:"$ref"`
	Properties           map[string]*definition
	Items                *definition
	AdditionalProperties *definition
	Default              any
	Required             []string
	Kinds                []kind   `json:"x-kubernetes-group-version-kind"`
	ListType             string   `json:"x-kubernetes-list-type"`
	ListKeys             []string `json:"x-kubernetes-list-map-keys"`
	MergeKey             string   `json:"x-kubernetes-patch-merge-key"`
}

// named returns the name of the definition that a field holds, directly or in a list or map.
func (d *definition) named() string {
	if inner := cmp.Or(d.Items, d.AdditionalProperties); inner != nil {
		return inner.named()
	}
	return strings.TrimPrefix(d.Ref, "#/definitions/")
}

// fieldName returns a field as the tables write it: "core.v1.PodSpec.hostUsers".
func fieldName(definition, field string) string {
	parts := strings.Split(definition, ".")
	return strings.Join(append(parts[len(parts)-3:], field), ".")
}

func readOpenAPI(kubernetes string) (*openAPI, error) {
	folder := filepath.Join(kubernetes, "api", "openapi-spec")
	api := &openAPI{withDefaults: map[string]*definition{}}
	if err := readJSON(filepath.Join(folder, "swagger.json"), api); err != nil {
		return nil, err
	}
	files, err := filepath.Glob(filepath.Join(folder, "v3", "*.json"))
	for _, file := range files {
		var v3 struct {
			Components struct{ Schemas map[string]*definition }
		}
		if err := readJSON(file, &v3); err != nil {
			return nil, err
		}
		maps.Copy(api.withDefaults, v3.Components.Schemas)
	}
	return api, err
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}

// kinds returns those of which an object can be created.
func (api *openAPI) kinds() map[kind]bool {
	kinds := map[kind]bool{}
	for url, methods := range api.Paths {
		if isSubresource := strings.Contains(url, "{name}"); methods.Post != nil && !isSubresource {
			kinds[methods.Post.Kind] = true
		}
	}
	return kinds
}

// stableDefinitions returns the names of the definitions that an object of a stable kind can hold outside its status.
func (api *openAPI) stableDefinitions() (roots, all []string) {
	served := api.kinds()
	for name, d := range api.Definitions {
		if len(d.Kinds) == 1 && served[d.Kinds[0]] && d.Kinds[0].isStable() {
			roots = append(roots, name)
		}
	}
	all = slices.Clone(roots)
	for i := 0; i < len(all); i++ {
		for field, property := range api.Definitions[all[i]].Properties {
			isStatus := field == "status" && i < len(roots)
			if name := property.named(); name != "" && !isStatus && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return roots, all
}

func kindRows(releases []*release) (rows [][]string) {
	servedBy := map[kind][]int{}
	for _, r := range releases {
		for k := range r.api.kinds() {
			servedBy[k] = append(servedBy[k], r.minor)
		}
	}
	for k, minors := range servedBy {
		rows = append(rows, []string{k.apiVersion(), k.Kind, ranges(minors)})
	}
	return rows
}

// listRows lists what server-side apply takes for a set or a map. A set has no keys.
func listRows(api *openAPI) (rows [][]string) {
	_, all := api.stableDefinitions()
	for _, name := range all {
		for field, list := range api.Definitions[name].Properties {
			keys := list.ListKeys
			if list.ListType == "" && list.MergeKey != "" {
				keys = []string{list.MergeKey}
			}
			if keys == nil && list.ListType != "set" {
				continue
			}
			row := []string{fieldName(name, field)}
			for _, key := range keys {
				if fallback := api.withDefaults[list.named()].Properties[key].Default; fallback != nil {
					key = fmt.Sprint(key, "=", fallback)
				}
				row = append(row, key)
			}
			rows = append(rows, row)
		}
	}
	return rows
}
