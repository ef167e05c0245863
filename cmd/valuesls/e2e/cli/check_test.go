package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/internal/testtools"
)

func TestDemo(t *testing.T) {
	p := newProject(t)
	p.dir = harness.Copy(t, "demo")
	p.run(1, "check").says("values-prod.yaml:", "3 errors", "fix: ").omits("\x1b", "Not checked")
	p.run(0, "fix", "--unsafe").says("Fixed 3 problems in ")
	p.run(0, "check", "--strict").says("no problems")
}

func TestText(t *testing.T) {
	p := newProject(t, web, files{"web/values-prod.yaml": bareNumber + badUnit})
	p.run(1, "check").says(
		"web/values-prod.yaml:2:9: error: ",
		"   2 |   PORT: 8080 # •••\n     |         ^^^^\n  fix: ",
		"  unsafe fix: ",
		"  see web/templates/deployment.yaml:",
		"Checked 2 files against 1 chart: 2 errors.\n`valuesls fix` can fix 1, and 1 more with --unsafe.\n")
	p.run(1, "check", "--color=always").says("\x1b[31merror\x1b[0m")
}

func TestCIFormatsStartPathsAtTheRepository(t *testing.T) {
	p := newProject(t, web, files{"web/values-prod.yaml": bareNumber, ".git/HEAD": ""})
	p.dir = p.path("web")
	p.run(1, "check", "--format=json").finds("values-prod.yaml:2:9 error")
	p.run(1, "check", "--format=github").says("::error ", ",file=web/values-prod.yaml,line=2,")
	p.run(1, "check", "--format=sarif").says(`"uri": "web/values-prod.yaml"`, `"text": "\"8080\""`, `"shortDescription"`)
}

func TestSARIFShowsAFlagAtItsChart(t *testing.T) {
	newProject(t, web).run(1, "check", "--format", "sarif", "--chart", "web", "--set", "replicas=-1").
		says(`"name": "--set"`, `"uri": "web/Chart.yaml"`)
}

func TestSeverities(t *testing.T) {
	p := newProject(t, web, files{"web/values-typo.yaml": "replicsa: 2\n"})
	p.run(0, "check", "web/values-typo.yaml").says("1 warning")
	p.run(1, "check", "web/values-typo.yaml", "--strict")
	p.write("web/values-typo.yaml", "replicas: 2\n")
	p.write("web/values.yaml", web["web/values.yaml"]+"unused: 1\n")
	p.run(0, "check", "web/values.yaml", "--strict").says("1 hint not shown").omits("hint: ")
	p.run(0, "check", "web/values.yaml", "--hints").says("web/values.yaml:5:1: hint: ")
}

func TestHelmsFlags(t *testing.T) {
	p := newProject(t, web, files{"a.yaml": badUnit, "b.yaml": "memory: 1Gi\n"})
	p.run(1, "check", "--format=json", "--chart", "web", "-f", "b.yaml", "-f", "a.yaml").finds("a.yaml:1:9 error")
	p.run(1, "check", "--format=json", "--chart", "web", "a.yaml").finds("a.yaml:1:9 error")
	p.run(1, "check", "--format=json", "web", "-f", "b.yaml,a.yaml").finds("a.yaml:1:9 error")
	p.run(0, "check", "--chart", "web", "-f", "a.yaml", "-f", "b.yaml")
	p.run(0, "check", "--chart", "web", "-f", "a.yaml", "--set", "memory=1Gi")
	p.run(1, "check", "--format=json", "--chart", "web", "--set", "replicas=2", "--set", "env.PORT=80").finds("--set:2:10 error")
	p.run(0, "check", "--chart", "web", "--set-string", "env.PORT=80")
	p.run(0, "check", "--chart", "web").says("no problems")
	p.write("web-1.0.0.tgz", pack(web))
	p.run(0, "check", "web-1.0.0.tgz").says("no problems")
	p.run(0, "explain", "replicas", "--chart", "web-1.0.0.tgz").says("web-1.0.0.tgz!/web/values.yaml:2:")
}

func TestAFileFindsItsChartAcrossTheRepository(t *testing.T) {
	p := newProject(t, web, files{"deploy/prod.yaml": "# valuesls: chart=../web\n" + badUnit})
	top := p.dir
	p.dir = p.path("deploy")
	p.run(1, "check", "--format=json", "--root", "..", "prod.yaml").finds("prod.yaml:2:9 error")
	p.write("../.git/HEAD", "")
	p.run(1, "check", "--format=json").finds("prod.yaml:2:9 error")
	p.dir = t.TempDir()
	p.run(1, "check", top+"/deploy/prod.yaml").says("prod.yaml:2:9: error")
}

func TestWhatIsSearched(t *testing.T) {
	p := newProject(t, web, files{
		".gitignore": "values-local.yaml\n", "web/values-local.yaml": badUnit,
		"workflow.yaml": "on: push\njobs: {}\n",
	})
	p.run(0, "check").says("Checked 1 file against 1 chart: no problems.")
	p.run(1, "check", "web/values-local.yaml")
	p.run(0, "check", "workflow.yaml", "--fail-unchecked").says("Nothing to check")
}

func TestStandardInput(t *testing.T) {
	p := newProject(t, web)
	p.exec(1, badUnit, harness.Binary, "check", "-", "--stdin-filename", "web/values-new.yaml", "--format=json").
		finds("web/values-new.yaml:1:9 error")
	p.exec(1, badUnit, harness.Binary, "check", "web", "-f", "-", "--format=json").finds("(piped 1).yaml:1:9 error")
	p.exec(1, bareNumber, harness.Binary, "fix", "web", "-f", "-").omits("Fixed")
	p.exec(1, "", testtools.Program(t, "bash"), "-c", `"$0" check web -f <(echo 'replicas: 2') -f <(echo 'memory: 1GB') --format=json`, harness.Binary).
		finds("(piped 2).yaml:1:9 error")
}

func TestAnIncompleteCheckIsNeverClean(t *testing.T) {
	p := newProject(t, web, files{
		"web/Chart.yaml":    web["web/Chart.yaml"] + "dependencies:\n- {name: db, version: 1.0.0, repository: 'https://charts.example'}\n",
		"web/values-a.yaml": "replicas: 2\n", "web/values-b.yaml": "replicas: 3\n",
	})
	r := p.run(0, "check").says("Checked 0 of 3 files in full", "also affects web/values-b.yaml, web/values.yaml", "valuesls fetch").omits("no problems")
	if n := strings.Count(r.stdout, "[missing-dependency]"); n != 1 {
		t.Errorf("said %d times:\n%s", n, r.stdout)
	}
	newProject(t, files{"values.yaml": "a: 1\n"}).run(0, "check", "values.yaml").says("Not checked").omits("no problems")
}

func TestFailuresExitWith2(t *testing.T) {
	p := newProject(t, web, files{
		"web/values-prod.yaml": badUnit, "broken/Chart.yaml": "{", "big/values.yaml": strings.Repeat("#\n", 3<<20),
	})
	for args, reason := range map[string]string{
		"check gone.yaml":                          "cannot read gone.yaml",
		"check gone.yaml web":                      "values-prod.yaml:1:9: error",
		"check big/values.yaml":                    "larger than the limit",
		"check --chart web -f gone.yaml":           "cannot read gone.yaml",
		"check --chart ./gone":                     "cannot read ./gone",
		"check --chart gone":                       "gone",
		"check --chart broken":                     "--chart",
		"check --chart team/web --set a=b":         "--chart",
		"check --format xml":                       "choose one of text, json, sarif, github",
		"check --helm-version 2":                   "choose one of 3, 4",
		"check --kube-version soon":                "soon",
		"check -":                                  "--stdin-filename",
		"check web --stdin-filename x":             "give - as the only path",
		"check web/values-prod.yaml big --set a=b": "--chart",
		"chek": "Did you mean",
	} {
		p.run(2, strings.Fields(args)...).says(reason).omits("no problems")
	}
}

func TestSecretsStayOutOfReports(t *testing.T) {
	p := newProject(t, web, files{"web/values-prod.yaml": "env:\n  API_TOKEN: hunter2\n  PORT: 80\n  DB_PASSWORD: 918273\n"})
	for _, format := range []string{"text", "json", "sarif", "github"} {
		p.run(1, "check", "--format", format).says("DB_PASSWORD").omits("918273", "hunter2")
	}
	p.run(1, "check", "--chart", "web", "--set", "env.API_TOKEN=hunter2,env.PORT=80").omits("hunter2")
	p.run(0, "explain", "env", "web/values-prod.yaml").omits("918273", "hunter2")
	p.run(1, "fix", "--diff").says("it would show a secret").omits("918273", "hunter2")
	p.run(0, "fix").omits("918273")
	p.wantFile("web/values-prod.yaml", "env:\n  API_TOKEN: hunter2\n  PORT: \"80\"\n  DB_PASSWORD: \"918273\"\n")

	// One line holds both values, and only the harmless one is wrong.
	p.write("web/values-prod.yaml", "env: {API_TOKEN: hunter2, PORT: 80}\n")
	p.run(1, "check").omits("hunter2")
	p.run(1, "fix", "--diff").omits("hunter2")
}

func TestOutputIsTheSameOnEveryRun(t *testing.T) {
	p := newProject(t, web)
	for i := range 12 {
		p.write(fmt.Sprintf("web/values-%d.yaml", i), fmt.Sprintf("env: {A: %d, B: true}\nmemory: %dGB\n", i, i+1))
	}
	want := p.run(1, "check", "--jobs=1").says("36 errors").stdout
	p.run(1, "check", "--jobs=4").prints(want)
}

func TestLostOutputIsAFailure(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("this system has no /dev/full")
	}
	newProject(t, web).exec(2, "", "sh", "-c", `"$0" check >/dev/full`, harness.Binary).says("cannot write the output")
}

func TestExplain(t *testing.T) {
	p := newProject(t, web, files{"web/values-prod.yaml": "replicas: 3\n"})
	p.run(0, "explain", "replicas", "web/values-prod.yaml").says(
		"How many pods to run.", "web/values-prod.yaml:1:", "(wins): 3", "spec.replicas", "web/templates/deployment.yaml:6:")
	p.run(0, "explain", "replicas", "web").says("(wins): 1")
	p.run(0, "explain", "replicas", "--chart", "web", "--set", "replicas=5").says("(wins): 5")
	p.run(2, "explain", "replicas").says("name one")
	p.run(2, "explain", "nonsense", "web").says("nonsense")
	p.write("far.yaml", "# valuesls: chart=https://charts.example/web\nreplicas: 1\n")
	p.run(2, "explain", "replicas", "far.yaml").says("is not downloaded")
	p.run(0, "explain").says("missing-chart")
	p.run(0, "explain", "missing-chart").says("valuesls fetch")
	p.run(2, "explain", "mising-chart").says("did you mean missing-chart?")
}

func TestHelpVersionAndCompletion(t *testing.T) {
	p := newProject(t)
	p.run(0, "--help").says("check", "fix", "explain", "fetch", "serve", "Exit status").omits("worker")
	p.run(0, "--version").prints(p.run(0, "version").says("valuesls ", "Helm engine v3.", "Helm engine v4.").stdout)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		p.run(0, "completion", shell).says("__complete")
	}
	p.run(0, "__complete", "check", "--format", "").says("sarif\n")
	p.run(0, "__complete", "explain", "").says("missing-chart\t")
}

func TestCheckingAChartFindsAMisspeltRead(t *testing.T) {
	t.Parallel()
	const template = "web/templates/deployment.yaml"
	p := newProject(t, web, files{template: strings.Replace(web[template], ".Values.replicas", ".Values.replcas", 1)})
	p.run(0, "check", "--format", "json", "web").finds(template + ":6:24 warning")
}
