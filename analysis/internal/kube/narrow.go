package kube

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// An update is a stored object, and what a request makes of it. Both have their defaults.
type update struct {
	stored, updated values.Map
	// validate judges an object as the update of the stored one.
	validate func(values.Map) field.ErrorList
}

// A refusal is an error of an update, with a changed field that brings it about.
type refusal struct {
	err  *field.Error
	path values.Path
}

// maxChanges bounds the changed fields that are tried one by one.
const maxChanges = 100

// refusals traces the errors, other than the known ones, to changed fields. Kubernetes names only "spec" for a Pod
// of which some changes are allowed, and "rollingUpdate" where it is the type of the strategy that has changed.
func (u update) refusals(known field.ErrorList) (found []refusal) {
	errs := slices.DeleteFunc(u.validate(u.updated), func(err *field.Error) bool { return holdsError(known, err) })
	if len(errs) == 0 {
		return nil
	}
	changes := changedFields(nil, u.stored, u.updated)
	changes = changes[:min(len(changes), maxChanges)]
	for _, path := range changes {
		alone := u.validate(withFieldOf(u.stored, u.updated, path))
		if i := slices.IndexFunc(errs, func(err *field.Error) bool { return holdsError(alone, err) }); i >= 0 {
			found = append(found, refusal{errs[i], path})
		}
	}
	if found != nil {
		return found
	}
	// It takes several changes together, so one without which the error goes away stands for them.
	for _, path := range changes {
		if !holdsError(u.validate(withFieldOf(u.updated, u.stored, path)), errs[0]) {
			return []refusal{{errs[0], path}}
		}
	}
	return []refusal{{errs[0], locator{obj: u.updated, root: anyShape}.namedPath(errs[0])}}
}

// holdsError compares only the first line of a message, since a diff of the objects may follow it.
func holdsError(errs field.ErrorList, err *field.Error) bool {
	return slices.ContainsFunc(errs, func(other *field.Error) bool {
		return other.Field == err.Field && other.Type == err.Type && firstLine(other.Detail) == firstLine(err.Detail)
	})
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// changedFields lists the deepest fields that differ. A list that has changed its length counts as one.
func changedFields(at values.Path, was, now any) (paths []values.Path) {
	if values.Equal(was, now) {
		return nil
	}
	switch was := was.(type) {
	case values.Map:
		if now, ok := now.(values.Map); ok {
			for _, key := range slices.Sorted(maps.Keys(values.Merge(was, now))) {
				paths = append(paths, changedFields(at.Child(key), was[key], now[key])...)
			}
			return paths
		}
	case []any:
		if now, ok := now.([]any); ok && len(was) == len(now) {
			for i := range was {
				paths = append(paths, changedFields(at.Child(i), was[i], now[i])...)
			}
			return paths
		}
	}
	return []values.Path{at}
}

// withFieldOf returns obj with the value that another object has at path, or without one if that has none.
func withFieldOf(obj, other values.Map, path values.Path) values.Map {
	if value, ok := values.Get(other, path); ok {
		return values.Apply(obj, values.SetTo(path, value))
	}
	if _, ok := values.Get(obj, path); ok && path.Key() != "" {
		return without(obj, []values.Path{path})
	}
	return obj
}

// violationsOf puts refusals at fields in which the manifests differ.
func violationsOf(refusals []refusal, installed, obj values.Map) []values.Violation {
	differs := func(path values.Path) bool {
		was, _ := values.Get(installed, path)
		now, _ := values.Get(obj, path)
		return !values.Equal(was, now)
	}
	var written, derived []values.Violation
	for _, r := range refusals {
		v := r.violation()
		if v.Path.HasPrefix(values.Keys("data")) && !differs(v.Path) { // which the server fills from a Secret's stringData
			v.Path = values.Keys("stringData").Child(v.Path[1:]...)
		}
		list := &written
		for len(v.Path) > 0 && !differs(v.Path) {
			v.Path, list = v.Path.Parent(), &derived
		}
		v.Got, _ = values.Get(obj, v.Path)
		if !slices.ContainsFunc(*list, func(other values.Violation) bool { return other.Path.Equal(v.Path) }) {
			*list = append(*list, v)
		}
	}
	// A field that the server derives from another, as clusterIPs from clusterIP, mostly repeats that.
	if written == nil {
		return derived
	}
	return written
}

var (
	immutability = lazyregexp.New(`immutable|may not (change|be changed|add or remove)|can not be unset|update.* is forbidden|only deletion|existing toleration`)
	shrinking    = lazyregexp.New(`can not be less than`)
)

func (r refusal) violation() values.Violation {
	v := values.Violation{Kind: values.Immutable, Path: r.path}
	switch message := firstLine(r.err.Detail); {
	case r.err.Origin == celOrigin && strings.HasPrefix(message, "failed rule:"):
		v.Detail = "cannot change in this way, by a rule of its CRD"
	case r.err.Origin == celOrigin:
		v.Detail = "cannot change in this way (" + tidy(message) + ")"
	case shrinking.MatchString(message):
		v.Kind, v.Detail = values.Shrunk, "cannot shrink"
	case strings.Contains(message, "when `immutable` is set"):
		v.Detail = "cannot change, as the installed object is immutable"
	case r.err.Origin == "immutable" || immutability.MatchString(message):
		v.Detail = "cannot change"
	default:
		name, _, _ := strings.Cut(r.err.Field[strings.LastIndex(r.err.Field, ".")+1:], "[")
		v.Kind, v.Detail = values.Conflict, "conflicts with the installed object, whose "+name+" "+reword(r.err, r.err.BadValue)
	}
	return v
}
