package kube

import (
	"flag"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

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
	// Kubernetes 1.34 refuses these, and 1.37 does not.
	`spec.minReplicas: Invalid value: 0`,
	`^(Service|Ingress\S*) .* a DNS-1035 label`,
}, "|"))

func TestAgreesWithAPIServer(t *testing.T) {
	if testing.Short() {
		t.Skip("starts an API server")
	}
	server := startAPIServer(t)
	objects, validator := fixtures(t)
	crd := mustDecode(t, string(readTestdata(t, "crd.yaml")))
	if answer, err := server.send(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", crd); err != nil || !answer.accepted {
		t.Fatalf("creating the CRD: %s %v", answer.message, err)
	}
	eventually(t, "the CRD is served", func() bool { return server.dryRun(t, named(t, objects, "Cache")).accepted })
	for _, obj := range objects {
		if answer := server.dryRun(t, obj); !answer.accepted || answer.dropped {
			t.Fatalf("%s is not a valid fixture: %s", label(obj), answer.message)
		}
	}

	var tried, refused, excused int
	for m := range mutations(objects) {
		answer, violations := server.dryRun(t, m.obj), verdictOf(t, validator, m.obj).Violations
		dropped := slices.ContainsFunc(violations, func(f values.Violation) bool { return f.Kind == values.UnknownField })
		tried++
		if !answer.accepted {
			refused++
		}
		switch {
		case answer.accepted && m.path[0] == "status": // which the server discards anyway
		case answer.accepted && m.path.Key() == "nodePort": // a dry run does not check its range
		case answer.accepted && m.path.Key() == "since" && values.TypeOf(m.to) == values.Array:
			// A violation of the server's OpenAPI library lets a list pass for a string that has a format.
		case answer.accepted && rejects(violations):
			t.Errorf("false alarm on %v: %s", m, summarize(violations...))
		case answer.accepted && answer.dropped != dropped:
			t.Errorf("%v: the server drops a field: %v; we report %q", m, answer.dropped, summarize(violations...))
		case answer.accepted || rejects(violations):
		case theirsAlone.MatchString(answer.message):
			excused++
		default:
			t.Errorf("missed %v: %.300s", m, answer.message)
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
