package kube

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/valuesls/valuesls/analysis/internal/testenv"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// fieldChanges takes each field out of the objects, puts it back in, and gives it another value.
func fieldChanges(objects []values.Map) (cases []updateCase) {
	for _, obj := range objects {
		for path, v := range values.All(obj) {
			if slices.Contains([]any{"apiVersion", "kind", "metadata", "status"}, path[0]) {
				continue
			}
			add := func(how string, installed, obj values.Map) {
				cases = append(cases, updateCase{name: fmt.Sprintf("%s with %s %s", label(obj), path, how), installed: installed, obj: obj})
			}
			add("removed", obj, with(obj, path, absent{}))
			add("added", with(obj, path, absent{}), obj)
			switch v := v.(type) {
			case string:
				add("changed", obj, with(obj, path, "1"+v))
			case int64:
				add("changed", obj, with(obj, path, v+1))
			case bool:
				add("changed", obj, with(obj, path, !v))
			}
		}
	}
	return cases
}

// notJudged matches the refusals that we do not share, each for a stated reason.
var notJudged = regexp.MustCompile(strings.Join([]string{
	// It depends on the cluster's storage classes.
	`only dynamically provisioned pvc can be resized`,
	// The client cannot even make the patch.
	`does not contain declared merge key`,
	// Only some servers keep the default emptyDir of a volume under server-side apply.
	`may not specify more than 1 volume type`,
}, "|"))

func testRefusesTheSameUpdates(t *testing.T, server *apiServer) {
	server.installCRD(t, "transitions.yaml")
	server.create(t, mustDecode(t, "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: a, allowVolumeExpansion: true}"), false, "")
	ways := []Server{{Version: server.version}, {Version: server.version, ServerSideApply: true}, {Version: server.version, Replace: true}}
	transitions := transitionValidator(t)
	var tried, refused int
	try := func(c updateCase, way Server) {
		validator := transitions.For(way)
		metadata := values.Map{"name": fmt.Sprint("update-", tried)}
		installed, obj := with(c.installed, values.Keys("metadata"), metadata), with(c.obj, values.Keys("metadata"), metadata)
		if c.onlyClusterKnows || len(verdictOf(t, validator, installed).Violations)+len(verdictOf(t, validator, obj).Violations) > 0 {
			return
		}
		tried++
		if !server.install(t, installed, way) {
			return
		}
		defer server.Send(t, http.MethodDelete, urlOf(installed), testenv.JSON, values.Map{})
		violations := validator.ValidateUpdate(t.Context(), installed, obj)
		answer := server.update(t, installed, obj, way)
		if !answer.Accepted {
			refused++
		}
		switch {
		case answer.Accepted && len(violations) > 0:
			t.Errorf("false alarm on %s (%+v): %s", c.name, way, summarize(violations...))
		case answer.Accepted || len(violations) > 0 || notJudged.MatchString(answer.Message):
		case !server.dryRun(t, with(obj, values.Keys("metadata", "name"), "new"), way.ServerSideApply).Accepted: // not only as an update
		case server.update(t, installed, installed, way).Accepted: // or else the change is not the cause
			t.Errorf("missed %s (%+v): %.300s", c.name, way, answer.Message)
		}
	}
	for _, c := range updateCases(t) {
		for _, way := range ways {
			try(c, way)
		}
	}
	objects, _ := fixtures(t)
	random := rand.New(rand.NewPCG(1, uint64(server.version)))
	for _, c := range fieldChanges(slices.DeleteFunc(objects, IsCustom)) {
		if random.IntN(2) == 0 { // each server gets its own half
			try(c, ways[random.IntN(len(ways))])
		}
	}
	t.Logf("the server refused %d of %d updates", refused, tried)
}

// install creates an object, and binds a claim as a controller would.
func (s *apiServer) install(t *testing.T, obj values.Map, way Server) bool {
	accepted := s.create(t, obj, way.ServerSideApply, "").Accepted
	if accepted && obj["kind"] == "PersistentVolumeClaim" {
		capacity, _ := values.Get(obj, values.Keys("spec", "resources", "requests"))
		if textAt(obj, "spec", "volumeName") == "" {
			s.Send(t, http.MethodPatch, urlOf(obj), testenv.MergePatch, values.Map{"spec": values.Map{"volumeName": "bound"}})
		}
		s.Send(t, http.MethodPatch, urlOf(obj)+"/status", testenv.MergePatch, values.Map{"status": values.Map{"phase": "Bound", "capacity": capacity}})
	}
	return accepted
}

// update makes the request that Helm does.
func (s *apiServer) update(t *testing.T, installed, obj values.Map, way Server) testenv.Answer {
	if way.ServerSideApply {
		return s.create(t, obj, true, "force=true")
	}
	live := s.Send(t, http.MethodGet, urlOf(obj), testenv.JSON, nil).Body
	if way.Replace {
		version := textAt(mustDecode(t, string(live)), "metadata", "resourceVersion")
		return s.Send(t, http.MethodPut, urlOf(obj), testenv.JSON, with(obj, values.Keys("metadata", "resourceVersion"), version))
	}
	original, _ := json.Marshal(installed)
	modified, _ := json.Marshal(obj)
	contentType := testenv.MergePatch
	patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(original, modified, live)
	if typed, notBuiltin := scheme().New(kindOf(obj)); notBuiltin == nil {
		lists, _ := strategicpatch.NewPatchMetaFromStruct(typed)
		contentType = testenv.StrategicPatch
		patch, err = strategicpatch.CreateThreeWayMergePatch(original, modified, live, lists, true)
	}
	if err != nil {
		return testenv.Answer{Message: err.Error()}
	}
	return s.Send(t, http.MethodPatch, urlOf(obj), contentType, json.RawMessage(patch))
}
