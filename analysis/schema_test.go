package analysis_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// A depot is a project with testdata/charts/depot, and the schema that is written for it.
type depot struct {
	*project
	schema []byte
}

const depotValues = "depot/values-prod.yaml"

func newDepot(t *testing.T) depot {
	t.Helper()
	files := readTree(t, "../testdata/charts/depot", "depot")
	files[depotValues] = "replicas: 2.5\n" // which must not reach the schema
	p := newProject(t, files, analysis.Options{})
	schema, err := p.Snapshot().Schema(t.Context(), p.path(depotValues))
	if err != nil {
		t.Fatal(err)
	}
	return depot{p, schema}
}

// refusal returns what Helm's own validation says of a values file, or nil.
func (d depot) refusal(t *testing.T, text string) error {
	t.Helper()
	chart, err := loader.Load(d.path("depot"))
	if err != nil {
		t.Fatal(err)
	}
	user, err := chartutil.ReadValues([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if err := chartutil.ProcessDependenciesWithMerge(chart, user); err != nil {
		t.Fatal(err)
	}
	merged, err := chartutil.CoalesceValues(chart, user)
	if err != nil {
		t.Fatal(err)
	}
	return chartutil.ValidateAgainstSingleSchema(merged, d.schema)
}

// installs reports whether the chart, which has no schema, is free of errors with a values file.
func (d depot) installs(text string) bool {
	d.edit(depotValues, text)
	return !slices.ContainsFunc(d.check(depotValues).Diagnostics, func(d analysis.Diagnostic) bool { return d.Severity == analysis.Error })
}

func TestSchemaVerdicts(t *testing.T) {
	d := newDepot(t)
	// Each pair differs in little more than whether it installs.
	for name, c := range map[string]struct{ refused, accepted string }{
		"a number that is printed bare":  {`replicas: 2.5`, `replicas: "2"`},
		"a unit on a number":             {`replicas: 2x`, `replicas: ""`},
		"a number in a whole block":      {`probe: {periodSeconds: "5"}`, `probe: {periodSeconds: null}`},
		"a field without a default":      {`probe: {timeoutSeconds: 5s}`, `probe: {timeoutSeconds: 5, unknown: 5s}`},
		"a block that is off":            {`probe: {periodSeconds: 5s}`, `probe: {enabled: false, periodSeconds: 5s}`},
		"a switch that null removes":     {`probe: {periodSeconds: -1}`, `probe: {enabled: null, periodSeconds: -1}`},
		"a value that a feature ignores": {`replicas: many`, `{replicas: many, autoscaling: {enabled: true}}`},
		"a number that is converted":     {`replicas: 1.5`, `autoscaling: {enabled: true, max: 1.5}`},
		"a quantity":                     {`resources: {limits: {memory: 1GB}}`, `resources: {limits: {memory: 1G, cpu: 0.5}}`},
		"a quantity without a default":   {`resources: {requests: {cpu: 1 core}}`, `resources: null`},
		"a port":                         {`port: 80800`, `port: 65535`},
		"a choice":                       {`serviceType: Loadbalancer`, `serviceType: LoadBalancer`},
		"a choice of the chart's own":    {`serviceType: headless`, `serviceType: Headless`},
		"text that YAML reads again":     {`serviceType: Node Port`, `serviceType: "'NodePort' # quoted"`},
		"a name":                         {`serviceAccount: My_Account`, `serviceAccount: "{{ .Release.Name }}"`},
		"a map of strings":               {`labels: {scrape: true}`, `annotations: {scrape: true}`},
		"a label":                        {`labels: {team: a b}`, `labels: {}`},
		"the items of a list":            {`tolerations: [{key: a, value: true}]`, `tolerations: [{key: a, value: "true"}]`},
		"a map for a list":               {`tolerations: {key: a}`, `tolerations: {}`},
		"a list that goes through tpl":   {`extraEnv: [{name: A, value: 1}]`, `extraEnv: [{name: "{{ .Chart.Name }}", value: "1"}]`},
		"a custom resource":              {`backup: {mode: full}`, `backup: {mode: Full}`},
		"a condition in a helper":        {`persistence: {enabled: true, size: 1GB}`, `persistence: {enabled: true, size: 1GB, existingClaim: mine}`},
		"a feature that is off":          {`persistence: {enabled: true, size: big}`, `persistence: {size: big}`},
		"a fallback":                     {`global: {pullPolicy: always}`, `{global: {pullPolicy: always}, pullPolicy: Always}`},
		"a subchart under an alias":      {`store: {enabled: true, port: 80800}`, `{store: {port: 80800}, cache: {port: 80800}}`},
		"a global in a subchart":         {`{global: {pullPolicy: always}, pullPolicy: Always, store: {enabled: true}}`, `{global: {other: 1}, unknown: 1, workers: 1.5}`},
	} {
		t.Run(name, func(t *testing.T) {
			if d.refusal(t, c.refused) == nil || d.installs(c.refused) {
				t.Errorf("%s must be refused: the schema says %v, and it installs: %t", c.refused, d.refusal(t, c.refused), d.installs(c.refused))
			}
			if err := d.refusal(t, c.accepted); err != nil || !d.installs(c.accepted) {
				t.Errorf("%s must be accepted: the schema says %v, and it installs: %t", c.accepted, err, d.installs(c.accepted))
			}
		})
	}
}

func TestSchemaDescribesKeysAndHoldsNoSecret(t *testing.T) {
	var schema values.Map
	text := newDepot(t).schema
	if err := yaml.Unmarshal(text, &schema); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]any{
		"properties.replicas.description":              "How many pods to run, unless the autoscaler decides.",
		"properties.replicas.default":                  1.0,
		"properties.serviceType.examples":              []any{"Headless"},
		"properties.store.properties.port.description": "The port that the cache listens on.",
	} {
		if got, _ := values.Get(schema, values.ParsePath(path)); !values.Equal(got, want) {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
	if _, after, found := strings.Cut(string(text), "hunter2"); found {
		t.Errorf("the schema holds the secret hunter2%.10s", after)
	}
}

func TestSchemaRefusesOnlyWhatDoesNotInstall(t *testing.T) {
	d := newDepot(t)
	switches := strings.Fields(`autoscaling.enabled probe.enabled persistence.enabled store.enabled`)
	keys := strings.Fields(`replicas autoscaling.max pullPolicy global.pullPolicy port serviceType serviceAccount workers resources
		resources.limits resources.limits.memory resources.requests.cpu probe.periodSeconds probe.timeoutSeconds probe.tcpSocket.port
		tolerations tolerations[0].value tolerations[0].effect extraEnv labels labels.a annotations annotations.a args args[0]
		persistence.existingClaim persistence.size backup.keep backup.mode variable.value store.port`)
	samples := []any{
		nil, true, false, 0, 2, -1, 2.5, 80800, 2e7, "", "2", "0x10", " 2", "2 # two", "true", "null", "1Gi", "1GB", "Always", "always",
		"Headless", "NoSchedule", "Full", "a_B", "{{ 2 }}", values.Map{}, []any{}, values.Map{"a": 1}, []any{"a"}, []any{values.Map{"name": "a"}},
	}
	refused := 0
	forSeeds(t, 100, func(t *testing.T, r *rand.Rand) {
		var changes []values.Change
		for _, name := range switches {
			changes = append(changes, values.SetTo(values.ParsePath(name), r.IntN(2) == 0))
		}
		for range 1 + r.IntN(2) {
			changes = append(changes, values.SetTo(values.ParsePath(pick(r, keys)), pick(r, samples)))
		}
		text, err := yaml.Marshal(values.Apply(nil, changes...))
		if err != nil {
			t.Fatal(err)
		}
		if err := d.refusal(t, string(text)); err != nil {
			if refused++; d.installs(string(text)) {
				t.Errorf("this installs:\n%s\nbut the schema says: %v", text, err)
			}
		}
	})
	t.Logf("the schema refused %d files", refused)
}
