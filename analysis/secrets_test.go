package analysis_test

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/valuesls/valuesls/analysis/internal/values"
	"github.com/valuesls/valuesls/analysis/internal/yamldoc"
)

// planted is the part of each secret that is searched for.
const planted = "zqxj"

var secretForms = []string{
	"zqxj7Hunter", "Zqxj-7.hunter", "ab_zqxj/7+k==", "db://app:zqxj7@host/0", "zqxj7 two words", `"zqxj7"`, `'a: zqxj7'`,
	"@zqxj7", "*zqxj7", "&zqxj7", "!zqxj7", "%zqxj7", "a#zqxj7", "a #zqxj7", `"a\zqxj7"`, `a"zqxj7`, "{{zqxj7", "{{ zqxj7 }}", "`zqxj7", "|zqxj7", "a,zqxj7", "é-zqxj7",
}

// secretPlaces are values for the outlet chart with a secret, §, where it is not known to be harmless.
var secretPlaces = []string{
	// The wrong shape.
	"args: §", "env: §", "env:\n  - A=§", "env:\n  A: §", "env:\n  - §", "annotations: §", "annotations:\n  - a=§", "annotations:\n  a:\n    - §",
	"auth: §", "auth:\n  password:§", "auth:\n  password:\n    - §", "auth:\n  user:\n    a: §", "queue: §", "settings: §", "settings:\n  a:\n    b: §",
	"volumes: §", "store: §", "extraEnv:\n  A:\n    - §", "extraEnv:\n  A: §", "extraEnv: §", "extraObjects:\n  - §", "ingress: §", "image: §", "banner:\n  a: §",
	"args:\n  - a: §", "env: |\n  A=§", "env: |\n  - name: A\n    value: §", "annotations: |\n  a: §", "§",
	// The wrong key.
	"connection: §", "auth:\n  pasword: §", "env:\n  - name: A\n    vaule: §", "store:\n  ulr: §", "auth.user: §", "cookie: §", "dns: §\ndsn: a",
	"dsn: §\ndsn: b", "dsn: a\n---\ndsn: §", "outlet:\n  dsn: §", "schedule:\n  targte: §",
	// Refused by a schema, a CRD, Kubernetes or a template.
	"store:\n  url: §", "schedule:\n  target: §", "schedule:\n  hosts:\n    - §\n    - §", "licence: §", "licence:\n  a: §", "rules: §", "rules: '{\"a\": §}'",
	"banner: '{{ § }}'", "banner: '§ {{ .Values.a.b }}'", "banner: '{{ fail \"§\" }}'", "banner: '{{ include \"§\" . }}'", "banner: '{{ \"§\" | nope }}'",
	"banner: '{{ .Values.dsn.a }}'\ndsn: §", "banner: '{{ fail .Values.dsn }}'\ndsn: §", "banner: '{{ gt \"§\" 1 }}'", "banner: '{{ index .Values.args \"§\" }}'",
	"banner: '{{ semver .Values.dsn }}'\ndsn: §", "banner: '{{ range .Values.dsn }}{{ end }}'\ndsn: §", "banner: '{{ $§ }}'",
	"webhook: '§ {{ .Release.Name }}'", "env:\n  - name: A\n    value: §\n    valueFrom:\n      fieldRef:\n        fieldPath: metadata.name",
	"ingress:\n  enabled: true\n  host: a.example.com\n  paths:\n    - §", "debug: §", "smtp:\n  login: |\n    §\n    §",
	"extraObjects:\n  - apiVersion: v1\n    kind: Secret\n    metadata:\n      name: a\n    data:\n      a: §",
	"service:\n  name: db://app:zqxj7@host",
	// Beside a mistake.
	"replicas: 2.5 # §", "# §\nreplicas: 2.5", "env: [{name: A, value: 1}, {name: B, value: §}]", "annotations: {a: 1, b: §}", "annotations: {b: §, a: 1}",
	"args: [§, 80]", "store: {url: §, size: '2'}", "dsn: &a §\nargs: *a", "vault: &a\n  b: §\n  c: 1\nannotations: *a", "annotations:\n  b: a\n  <<: {b: §}",
	"env:\n  A: b # §", "args: a # §", "resources: {limits: {memory: 1GB}} # §",
	// Broken.
	"dsn: \"§", "dsn: a: §", "dsn: a\n  §", "dsn: [§", "dsn: \"a\" §", "auth:\n\tuser: §", "dsn=§", "dsn §", "auth:\n  user: a\n password: §", "dsn: |\n§\n",
	"dsn: \"a\n  §\nseed: \"b\"", "auth: {user:§}", "auth: {user §}", "env: [{name: A, value=§}]", "auth:\n  - a\n  user: §", "dsn: !!int §", "dsn: !!binary §", "dsn: a\n§\nseed: b",
}

func TestNoFindingRepeatsASecret(t *testing.T) {
	t.Parallel()
	p := newOutlet(t)
	forSeeds(t, 200, func(t *testing.T, r *rand.Rand) {
		p.t = t
		tool, secret := pick(r, deployTools), pick(r, secretForms)
		if r.IntN(2) == 0 {
			secret = secretForms[0]
		}
		place := pick(r, secretPlaces)
		if strings.Contains(secret, ",") && strings.Contains(place, "{") {
			secret = secretForms[0] // what follows a comma in braces is a key
		}
		if !strings.Contains(place, ": ") && tool.file == "inline/helmfile.yaml" {
			tool = valuesFile // a scalar in the place of the values is the name of a file
		}
		p.edit(tool.file, tool.wrap(strings.ReplaceAll(place, "§", secret)+"\n"))
		if shown := linesWith(p.findingsText(tool.file), planted); shown != "" {
			t.Errorf("a secret shows in\n%s\nof\n%s", shown, p.text(tool.file))
		}
	})
}

func TestAnAliasSharesItsSecret(t *testing.T) {
	t.Parallel()
	p := newOutlet(t)
	for _, text := range []string{"banner: &a zqxj7\ndsn: *a\n", "dsn: &a zqxj7\nbanner: *a\n", "vault: &a {b: zqxj7}\nsettings: *a\n"} {
		p.edit(valuesFile.file, text)
		if shown := linesWith(p.valuesText(valuesFile.file, "banner", "settings"), planted); shown != "" {
			t.Errorf("a secret shows in\n%s\nof\n%s", shown, text)
		}
	}
}

// secretKeys are those of the outlet chart that reach a Secret, or are named like a secret.
var secretKeys = []string{
	"auth.user", "auth.password", "dsn", "webhook", "seed", "pepper", "smtp.login", "vault.a", "queue.cookie", "extraEnv.API_TOKEN", "settings.db_password",
}

// secretValues returns values with a secret in a random place, and the key of that place.
func secretValues(r *rand.Rand) (with func(secret string) string, key values.Path) {
	const object = "apiVersion: v1\nkind: Secret\nmetadata: {name: extra}\nstringData: {login: §}\n"
	fill := func(text string) func(string) string {
		return func(secret string) string { return strings.ReplaceAll(text, "§", secret) }
	}
	switch r.IntN(10) {
	case 0:
		return fill("extraObjects:\n  -\n" + indented(object, 4)), values.ParsePath("extraObjects[0].stringData.login")
	case 1:
		return fill("dsn: §\nbanner: 'with {{ .Values.dsn }}'\n"), values.Keys("dsn")
	}
	key = values.ParsePath(pick(r, secretKeys))
	return func(secret string) string { return yamldoc.Marshal(values.Apply(nil, values.SetTo(key, secret))) }, key
}

func TestViewsMaskSecretsAndNothingElse(t *testing.T) {
	t.Parallel()
	p := newOutlet(t)
	forSeeds(t, 40, func(t *testing.T, r *rand.Rand) {
		p.t = t
		tool := pick(r, deployTools)
		with, path := secretValues(r)
		mistake := pick(r, []string{"", "", "licence: none\n", "service:\n  port: 80800\n", "args: a\n"})
		show := func(secret string) string {
			p.edit(tool.file, tool.wrap(mistake+with(secret)))
			return p.valuesText(tool.file, path.String(), path[:1].String())
		}
		secret := planted + "7abc"
		text := show(secret)
		if shown := linesWith(text, planted, base64.StdEncoding.EncodeToString([]byte(secret))[:8]); shown != "" {
			t.Errorf("a secret shows in\n%s\nof\n%s", shown, p.text(tool.file))
		}
		// The chart has this word in a label and in a default.
		if diff := cmp.Diff(text, show("postgres")); diff != "" {
			t.Errorf("the views depend on the secret in\n%s\n%s", p.text(tool.file), diff)
		}
	})
}
