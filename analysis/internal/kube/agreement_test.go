package kube

import (
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/valuesls/valuesls/analysis/internal/values"
)

var mutationsPerField = flag.Int("mutations", 5, "how many wrong values to try in each field")

// secret stands for a value that no message may repeat.
const secret = "Hunter2 s3cret!"

var wrongValues = []any{
	absent{}, nil, true, false, int64(0), int64(1), int64(-1), int64(70000), int64(1) << 40, 0.5, 1e30,
	"", "2", "true", "word", secret, "a.b", "/a/../b", "150%", "45s", "512MB", "512m", "Gi", " 1Gi ", "1Gi\n", "9Ti", strings.Repeat("x", 300),
	"None", "Never", "Exists", "Recreate", "ClusterIP", "192.0.2.1",
	[]any{}, []any{"word"}, []any{int64(1)}, []any{nil}, []any{values.Map{}}, values.Map{}, values.Map{"word": "word"}, values.Map{"Not A Key!": "1"},
}

type mutation struct {
	obj  values.Map
	path values.Path
	to   any
}

func (m mutation) String() string {
	return fmt.Sprintf("%s with %s = %.40s", label(m.obj), m.path, fmt.Sprintf("%#v", m.to))
}

// mutations yields copies of the objects with one field changed, the same ones on every run.
func mutations(objects []values.Map) iter.Seq[mutation] {
	return func(yield func(mutation) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, obj := range objects {
			for path, v := range values.All(obj) {
				if path[0] == "apiVersion" || path[0] == "kind" || path.Equal(values.Keys("metadata", "namespace")) {
					continue // these choose the URL
				}
				var replacements []any
				for _, i := range random.Perm(len(wrongValues))[:min(*mutationsPerField, len(wrongValues))] {
					replacements = append(replacements, wrongValues[i])
				}
				switch v := v.(type) {
				case string:
					replacements = append(replacements, strings.ToLower(v), strings.ToUpper(v))
				case []any:
					replacements = append(replacements, slices.Concat(v, v))
				}
				for _, to := range replacements {
					if !yield(mutation{with(obj, path, to), path, to}) {
						return
					}
				}
			}
		}
	}
}

// theirsAlone matches the refusals of the server that we do not share, each for a stated reason.
var theirsAlone = regexp.MustCompile(strings.Join([]string{
	// It depends on the cluster.
	`failed to allocate IP`,
	// Of webhook configurations, we check the fields that users set.
	`webhooks\[\d+\]\.(admissionReviewVersions|rules\[\d+\]\.(apiVersions|resources))(\[\d+\])?: `,
	// Server-side apply also checks the types of a custom resource's status, and takes no list for base64.
	`failed to create typed patch object.*: \.(status|binaryData|data)\b`,
}, "|"))

var inTemplateOfSet = regexp.MustCompile(`^spec\.(template\.spec|volumeClaimTemplates|serviceName)`)

// The servers lie several versions apart. Each gets half of the mutations by server-side apply.
func TestAgreesWithAPIServer(t *testing.T) {
	if testing.Short() {
		t.Skip("starts API servers")
	}
	for _, program := range []string{"kube-apiserver", "kube-apiserver-old"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			server := startAPIServer(t, program)
			t.Run("APIs", func(t *testing.T) { testServesTheSameAPIs(t, server) })
			t.Run("verdicts", func(t *testing.T) { testGivesTheSameVerdicts(t, server) })
			t.Run("updates", func(t *testing.T) { testRefusesTheSameUpdates(t, server) })
		})
	}
}

// testServesTheSameAPIs holds the table of kinds against the server's discovery.
func testServesTheSameAPIs(t *testing.T, server *apiServer) {
	var groups metav1.APIGroupList
	server.Get(t, "/apis", &groups)
	paths := []string{"/api/v1"}
	for _, group := range groups.Groups {
		for _, version := range group.Versions {
			paths = append(paths, "/apis/"+version.GroupVersion)
		}
	}
	var served []string
	for _, path := range paths {
		var list metav1.APIResourceList
		server.Get(t, path, &list)
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "create") && !strings.Contains(r.Name, "/") {
				served = append(served, list.GroupVersion, list.GroupVersion+"/"+r.Kind)
			}
		}
	}
	// The one beta that came after 1.23 and was on by default, as it replaced another.
	served = slices.DeleteFunc(served, func(api string) bool { return strings.HasPrefix(api, "flowcontrol.apiserver.k8s.io/v1beta3") })
	slices.Sort(served)
	if diff := cmp.Diff(slices.Compact(served), server.version.APIs()); diff != "" {
		t.Errorf("Kubernetes %s (-server +table):\n%s", server.version, diff)
	}
}

func testGivesTheSameVerdicts(t *testing.T, server *apiServer) {
	objects, validator := fixtures(t)
	server.installCRD(t, "crd.yaml")
	for _, obj := range objects {
		if answer := server.dryRun(t, obj, false); !answer.Accepted || answer.Dropped {
			t.Fatalf("%s is not a valid fixture: %s", label(obj), answer.Message)
		}
	}
	all := slices.Collect(mutations(objects))
	inBothWays := func(m mutation) { all = append(all, m, m) }
	for _, c := range versionCases(t) {
		inBothWays(mutation{c.obj, values.Keys(c.name), nil})
	}
	cache := named(t, objects, "Cache")
	for path := range values.All(cache) {
		if path[0] == "spec" {
			inBothWays(mutation{with(cache, path, nil), path, nil})
		}
	}

	var tried, refused, excused int
	for i, m := range all {
		// Server-side apply has the name in its URL.
		serverSide := i%2 == 1 && textAt(m.obj, "metadata", "name") != "" && !m.path.Overlaps(values.Keys("metadata", "name"))
		answer := server.dryRun(t, m.obj, serverSide)
		violations := verdictOf(t, validator.For(Server{Version: server.version, ServerSideApply: serverSide}), m.obj).Violations
		dropped := slices.ContainsFunc(violations, func(f values.Violation) bool { return f.Kind == values.UnknownField })
		tried++
		if !answer.Accepted {
			refused++
		}
		switch {
		case answer.Accepted && m.path[0] == "status": // which the server discards anyway
		case answer.Accepted && m.path.Key() == "nodePort": // a dry run does not check its range
		case answer.Accepted && m.path.Key() == "since" && values.TypeOf(m.to) == values.Array:
			// A violation of the server's OpenAPI library lets a list pass for a string that has a format.
		case answer.Accepted && server.version < 34 && m.obj["kind"] == "StatefulSet" && inTemplateOfSet.MatchString(m.path.String()):
			// The server stores it, and then refuses each pod or claim that is made from it.
		case answer.Accepted && serverSide && strings.HasSuffix(summarize(violations...), "must be at most 2147483647"):
			// Server-side apply cuts such a number down to 32 bits.
		case answer.Accepted && rejects(violations):
			t.Errorf("false alarm on %v (server-side: %t): %s", m, serverSide, summarize(violations...))
		case answer.Accepted && answer.Dropped != dropped:
			t.Errorf("%v: the server drops a field: %v; we report %q", m, answer.Dropped, summarize(violations...))
		case answer.Accepted || rejects(violations):
		case theirsAlone.MatchString(answer.Message):
			excused++
		default:
			t.Errorf("missed %v (server-side: %t): %.300s", m, serverSide, answer.Message)
		}
	}
	t.Logf("the server refused %d of %d objects, %d of them for reasons that we do not share", refused, tried, excused)
}

var unfitDetail = regexp.MustCompile(`^$|.{200}|regex|\[a-z|\w\{|in body|v1\.|\bcore\.[A-Z]|%!|<nil>|` + "`|" + secret)

// Whatever is refused must be put on the changed field, in plain words.
func TestFaultsPointAtTheMistake(t *testing.T) {
	objects, validator := fixtures(t)
	for m := range mutations(objects) {
		before := values.Clone(m.obj)
		violations := verdictOf(t, validator, m.obj).Violations
		if !values.Equal(before, m.obj) {
			t.Fatalf("%v: the object was changed", m)
		}
		exact := values.Truthy(m.to) && !values.TypeOf(m.to).Collection()
		for _, f := range violations {
			field, _ := validator.Describe(m.obj, f.Path)
			switch got, _ := values.Get(m.obj, f.Path); {
			case !values.Equal(got, f.Got):
				t.Errorf("%v: Got = %v, but %s holds %v", m, f.Got, f.Path, got)
			case unfitDetail.MatchString(f.Detail):
				t.Errorf("%v: unfit detail %q", m, f.Detail)
			case field.Choices != nil && slices.ContainsFunc(f.Choices, func(c any) bool { return !slices.Contains(field.Choices, c) }):
				t.Errorf("%v: the choices are %v, but described as %v", m, f.Choices, field.Choices)
			case f.Kind == values.Conflict || f.Kind == values.Missing:
			case !f.Path.Overlaps(m.path), exact && !f.Path.Equal(m.path):
				t.Errorf("%v: reported elsewhere: %s", m, summarize(f))
			}
		}
	}
}
