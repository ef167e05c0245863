package kube

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// A locator traces Kubernetes' errors to paths in a manifest. An error names a
// field of an internal type, and often only a parent of the wrong value.
type locator struct {
	obj  values.Map
	root *shape
	seen map[string]int // how often each error was searched for
}

// renamedFields pairs the ends of error fields with what a manifest may have in their place.
var renamedFields = [][2]string{
	{"clusterIPs[0]", "clusterIP"},
	{"metrics[0].resource.target.averageUtilization", "targetCPUUtilizationPercentage"},
	{"resources[storage]", "resources.requests.storage"},
	{"serviceAccountName", "serviceAccount"},
	{"LoadBalancerSourceRanges", "loadBalancerSourceRanges"},
}

// locate returns the path of the value that err is about.
func (l locator) locate(err *field.Error) values.Path {
	path := l.namedPath(err)
	// "must be less than or equal to cpu limit" is said of requests as a whole.
	if resource := namedResource.FindStringSubmatch(err.Detail); resource != nil && l.has(path.Child(resource[1])) {
		return path.Child(resource[1])
	}
	bad := scalar(err.BadValue)
	// In "strategy: {type: recreate}", the whole strategy is rejected for its type.
	if bad == nil && l.isEnum(path.Child("type")) && rejectsChoice(err) {
		return path.Child("type")
	}
	if bad == nil || err.Type == field.ErrorTypeRequired {
		return path
	}
	if got, _ := values.Get(l.obj, path); values.Equal(got, bad) || path.Key() == bad {
		return path
	}
	// The error names a parent, such as labels. Empty strings are common, so only a direct child counts for one.
	if found := l.findBadValue(path, err); found != nil && (bad != "" || len(found) == len(path)+1) {
		return found
	}
	// The error for a toleration's value names its operator.
	if bad != "" && path.Key() == "operator" {
		if found := l.findBadValue(path.Parent(), err); found != nil {
			return found
		}
	}
	return path
}

// namedPath returns the path of the field that err names.
func (l locator) namedPath(err *field.Error) values.Path {
	name := fieldName(err)
	path, complete := l.follow(nil, name)
	if complete && l.has(path) {
		return path
	}
	if other := l.renamedPath(name, complete); other != nil {
		return other
	}
	return path
}

func (l locator) isEnum(path values.Path) bool {
	s := l.root.at(path)
	return s != nil && s.choices != nil
}

var (
	namedResource = lazyregexp.New(`equal to (\S+) limit`)
	namedField    = lazyregexp.New(`^"(.*?)" must (?:not )?validate|^Checked value must be .* in (\S+)$`)
)

// fieldName returns the field of an error, which the OpenAPI validator may give only in the message.
func fieldName(err *field.Error) string {
	if match := namedField.FindStringSubmatch(err.Detail); match != nil {
		return match[1] + match[2]
	}
	return err.Field
}

func (l locator) has(path values.Path) bool {
	_, ok := values.Get(l.obj, path)
	return ok
}

// renamedPath finds a field that internal types keep in another place than manifests do.
// With mustExist, it returns only a path that the manifest has.
func (l locator) renamedPath(name string, mustExist bool) values.Path {
	var candidates []string
	if key, ok := strings.CutPrefix(name, "data["); ok {
		candidates = append(candidates, "stringData["+key)
	}
	for _, pair := range renamedFields {
		if strings.Contains(name, pair[0]) {
			candidates = append(candidates, strings.Replace(name, pair[0], pair[1], 1))
		}
	}
	for _, candidate := range candidates {
		if path, complete := l.follow(nil, candidate); complete && (!mustExist || l.has(path)) {
			return path
		}
	}
	return nil
}

// follow reads the name of a field below at, as far as it names something that can exist.
func (l locator) follow(at values.Path, name string) (path values.Path, complete bool) {
	for name = strings.TrimPrefix(name, "."); name != "" && name != "<nil>"; name = strings.TrimPrefix(name, ".") {
		step, rest := l.nextStep(at, name)
		next := l.resolveStep(at, step)
		if next == nil {
			return at, false
		}
		at, name = next, rest
	}
	return at, true
}

// nextStep splits off the first step of name. Keys may hold dots and brackets, so those that exist come first.
func (l locator) nextStep(at values.Path, name string) (step any, rest string) {
	here, _ := values.Get(l.obj, at)
	table, isMap := here.(values.Map)
	inner, bracketed := strings.CutPrefix(name, "[")
	longest := ""
	for key := range table {
		after, ok := strings.CutPrefix(inner, key)
		if ok && bracketed {
			after, ok = strings.CutPrefix(after, "]")
		}
		if ok && len(key) > len(longest) && atStepBoundary(after) {
			longest, rest = key, after
		}
	}
	if longest != "" {
		return longest, rest
	}
	if bracketed {
		key, rest, _ := strings.Cut(inner, "]")
		if i, err := strconv.Atoi(key); err == nil && !isMap {
			return i, rest
		}
		return key, rest
	}
	end := strings.IndexAny(name+".", ".[")
	return name[:end], name[end:]
}

// atStepBoundary reports whether the rest of a field's name is empty or starts a new step.
func atStepBoundary(rest string) bool { return rest == "" || rest[0] == '.' || rest[0] == '[' }

// resolveStep returns where a step from at leads, allowing for the levels that errors add and leave out.
func (l locator) resolveStep(at values.Path, step any) values.Path {
	candidates := []values.Path{at.Child(step), at.Child("metadata", step), at.Child("spec", step)}
	if at.Key() == "securityContext" { // internal types keep hostNetwork and its like there
		candidates = append(candidates, at.Parent().Child(step))
	}
	for _, path := range candidates {
		if l.root.at(path) != nil {
			return path
		}
	}
	return nil
}

// maxSearches bounds the work on a huge map full of mistakes. The rest show once these are fixed.
const maxSearches = 100

// findBadValue returns the place below at that holds the bad value of err, or has it as its key.
// It prefers the field that err names, then the nearest. Equal errors get one place each.
func (l locator) findBadValue(at values.Path, err *field.Error) values.Path {
	if len(l.seen) >= maxSearches {
		return nil
	}
	bad := scalar(err.BadValue)
	var found []values.Path
	var search func(path values.Path, v any)
	search = func(path values.Path, v any) {
		isBadKey := bad != "" && path.Key() == bad
		if len(path) > len(at) && (isBadKey || values.Equal(v, bad)) {
			found = append(found, slices.Clone(path))
		}
		switch v := v.(type) {
		case values.Map:
			for key, item := range v {
				search(append(path, key), item)
			}
		case []any:
			for i, item := range v {
				search(append(path, i), item)
			}
		}
	}
	start, _ := values.Get(l.obj, at)
	search(slices.Grow(slices.Clone(at), 8), start)
	if len(found) == 0 {
		return nil
	}
	rank := func(p values.Path) int {
		if strings.HasSuffix(err.Field, "."+p.Key()) {
			return 0
		}
		return len(p)
	}
	slices.SortFunc(found, func(p, q values.Path) int { return cmp.Or(rank(p)-rank(q), p.Compare(q)) })
	nth := min(l.seen[err.Error()], len(found)-1)
	l.seen[err.Error()]++
	if rank(found[nth]) != rank(found[0]) {
		return found[0]
	}
	return found[nth]
}

// scalar returns the value in an error as a manifest would hold it, or nil if it is not a scalar.
func scalar(bad any) any {
	switch v := reflect.Indirect(reflect.ValueOf(bad)); {
	case v.Kind() == reflect.String:
		return v.String()
	case v.Kind() == reflect.Bool:
		return v.Bool()
	case v.CanInt():
		return v.Int()
	case v.CanFloat():
		return v.Float()
	}
	return nil
}
