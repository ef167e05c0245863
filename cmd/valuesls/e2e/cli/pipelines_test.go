//go:build unix

package cli_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/internal/gittest"
	"github.com/valuesls/valuesls/internal/testtools"
)

// pullRequest is a repository with an old error, and a branch that adds another. main has moved on since it forked.
type pullRequest struct {
	*gittest.Repository
	fork, base, head, merge string
}

const (
	oldFinding = "web/values-old.yaml:1:9"
	newFinding = "web/values-new team.yaml:2:9"
)

func newPullRequest(t *testing.T) pullRequest {
	pr := pullRequest{Repository: gittest.New(t)}
	pr.Git("config", "uploadpack.allowAnySHA1InWant", "true") // as on GitHub
	pr.Write(web)
	pr.fork = pr.Commit(files{"web/values-old.yaml": badUnit, prod: "replicas: 2\n", "docs/README.md": "Hello\n"})
	pr.Git("switch", "-c", "feature")
	pr.Commit(files{prod: "replicas: 3\nmemroy: 1Gi\n"})
	pr.head = pr.Commit(files{"web/values-new team.yaml": bareNumber})
	pr.Git("switch", "main")
	pr.base = pr.Commit(files{"docs/README.md": "Moved on\n"})
	pr.Git("switch", "--detach")
	pr.Git("merge", "feature")
	pr.merge = pr.Git("rev-parse", "HEAD")
	pr.Git("update-ref", "refs/pull/1/merge", "HEAD")
	pr.Git("switch", "main")
	return pr
}

// checkout fetches one commit into a new project as CI systems do, with valuesls on PATH.
func (pr pullRequest) checkout(t *testing.T, commit string, flags ...string) *project {
	p, bin := newProject(t), t.TempDir()
	p.must(os.Symlink(harness.Binary, filepath.Join(bin, "valuesls")))
	p.env = append(p.env, "PATH="+bin+":"+os.Getenv("PATH"))
	pr.Git("config", "uploadpack.allowFilter", "true")
	p.git("init", "-q")
	p.git("remote", "add", "origin", "file://"+pr.Dir)
	p.git(append([]string{"fetch", "-q", "--no-tags", "origin", commit}, flags...)...)
	p.git("checkout", "-q", commit)
	return p
}

func (p *project) read(path string) string {
	p.Helper()
	text, err := os.ReadFile(path)
	p.must(err)
	return string(text)
}

// githubContext holds what GitHub's expressions name, such as inputs.paths.
type githubContext = map[string]string

var expression = regexp.MustCompile(`\$\{\{ (\S+) \}\}`)

// runAction runs the steps of action.yml as GitHub's runner does, up to one that fails. It returns the job's log, its
// summary and the output "since".
func (p *project) runAction(wantStatus int, given githubContext) (log, summary result, since string) {
	p.Helper()
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]struct{ Value string }
		Runs    struct {
			Steps []struct {
				ID, Shell, Run string
				Dir            string `yaml:"working-directory"`
				Env            map[string]string
			}
		}
	}
	p.must(yaml.Unmarshal([]byte(p.read(filepath.Join(harness.Root(), "action.yml"))), &action))
	known := githubContext{}
	for name, input := range action.Inputs {
		known["inputs."+name] = input.Default
	}
	expand := func(text string) string {
		return expression.ReplaceAllStringFunc(text, func(match string) string {
			name := expression.FindStringSubmatch(match)[1]
			return cmp.Or(given[name], known[name])
		})
	}

	runner := newProject(p.T, files{"summary": "", "path": ""})
	log, status := result{T: p.T}, 0
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			p.Errorf("an expression would be run as code: %s", step.Run)
		}
		runner.write("output", "")
		cmd := p.command(testtools.Program(p, step.Shell), "--noprofile", "--norc", "-eo", "pipefail", "-c", step.Run)
		cmd.Dir = p.path(expand(step.Dir))
		cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+harness.Root(), "GITHUB_REF="+given["github.ref"], "RUNNER_TEMP="+runner.dir,
			"GITHUB_OUTPUT="+runner.path("output"), "GITHUB_STEP_SUMMARY="+runner.path("summary"), "GITHUB_PATH="+runner.path("path"))
		if added := strings.TrimSpace(p.read(runner.path("path"))); added != "" {
			cmd.Env = append(cmd.Env, "PATH="+added+":"+os.Getenv("PATH"))
		}
		for name, value := range step.Env {
			cmd.Env = append(cmd.Env, name+"="+expand(value))
		}
		printed, _ := cmd.CombinedOutput()
		log.stdout += string(printed)
		for line := range strings.Lines(p.read(runner.path("output"))) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			known["steps."+step.ID+".outputs."+name] = value
		}
		if status = cmd.ProcessState.ExitCode(); status != 0 {
			break
		}
	}
	if status != wantStatus {
		p.Fatalf("got the exit status %d, want %d\n%s", status, wantStatus, log.stdout)
	}
	return log, result{T: p.T, stdout: p.read(runner.path("summary"))}, expand(action.Outputs["since"].Value)
}

func TestActionFindsTheRevision(t *testing.T) {
	pr := newPullRequest(t)
	opened := githubContext{"github.event.pull_request.base.sha": pr.fork, "github.event.pull_request.head.sha": pr.head, "github.event.before": pr.head}
	movedOn := githubContext{"github.event.pull_request.base.sha": pr.base, "github.event.pull_request.head.sha": pr.head}
	push := func(branch, before string) githubContext {
		return githubContext{"github.ref": "refs/heads/" + branch, "github.event.before": before, "github.event.repository.default_branch": "main"}
	}
	zeros, shallow := strings.Repeat("0", 40), []string{"--depth=1"}
	for name, c := range map[string]struct {
		commit string
		flags  []string
		given  githubContext
		want   string
	}{
		"pull request":           {pr.merge, shallow, opened, pr.base},
		"pull request's head":    {pr.head, shallow, movedOn, pr.fork},
		"whole clone":            {pr.head, nil, movedOn, pr.fork},
		"partial clone":          {pr.merge, []string{"--depth=1", "--filter=blob:none"}, opened, pr.base},
		"merge group":            {pr.merge, shallow, githubContext{"github.event.merge_group.base_sha": pr.base}, pr.base},
		"push":                   {pr.merge, shallow, push("main", pr.base), pr.base},
		"new branch":             {pr.head, shallow, push("feature", zeros), pr.fork},
		"forced push":            {pr.head, shallow, push("feature", strings.Repeat("1", 40)), pr.fork},
		"given branch":           {pr.merge, shallow, githubContext{"inputs.since": "origin/main"}, pr.base},
		"given ancestor":         {pr.head, shallow, githubContext{"inputs.since": "HEAD~2"}, pr.fork},
		"first push of the main": {pr.head, shallow, push("main", zeros), ""},
		"schedule":               {pr.head, shallow, nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := pr.checkout(t, c.commit, c.flags...)
			log, summary, since := p.runAction(1, c.given)
			if since != c.want {
				t.Errorf("compared with %q, want %q", since, c.want)
			}
			log.says("::error ", "file=web/values-new team.yaml,line=2")
			if c.want == "" {
				log.says(oldFinding)
				summary.prints("")
			} else {
				log.omits(oldFinding)
				summary.says("spec.replicas")
			}
			if c.flags == nil && strings.TrimSpace(p.git("rev-parse", "--is-shallow-repository")) != "false" {
				t.Error("the clone was made shallow")
			}
		})
	}
}

func TestActionInputs(t *testing.T) {
	pr := newPullRequest(t)
	p := pr.checkout(t, pr.head)
	run := func(status int, inputs ...string) result {
		t.Helper()
		given := githubContext{"inputs.since": pr.fork}
		for _, input := range inputs {
			name, value, _ := strings.Cut(input, "=")
			given["inputs."+name] = value
		}
		log, _, _ := p.runAction(status, given)
		return log
	}
	run(0, "paths="+prod).says("::warning ", "memroy").omits(newFinding, "incomplete")
	run(1, "paths="+prod, "strict=true", "download=false")
	run(1, "paths=values-prod.yaml\n'values-new team.yaml'", "working-directory=web").says("memroy", "file=web/values-new team.yaml")
	run(1, "paths="+prod, "check-args=--strict", "args=--kube-version 1.30").omits("incomplete")
	run(2, "args=--kube-version soon").says("soon")
	run(2, "since=origin/nowhere").says("::error title=valuesls::The input 'since'")
	run(2, "paths=$(touch${IFS}made) *").says("cannot read $(touch${IFS}made)", "cannot read *")
	p.must(os.RemoveAll(p.path(".git")))
	log, _, _ := p.runAction(2, nil)
	log.says("actions/checkout")
}

func TestActionBuildsValuesls(t *testing.T) {
	if _, err := exec.LookPath("valuesls"); err == nil || testing.Short() {
		t.Skip("it links the binary anew, and needs a PATH without valuesls")
	}
	pr := newPullRequest(t)
	p := pr.checkout(t, pr.head)
	p.env = append(p.env, "PATH="+os.Getenv("PATH"), "GOOS=plan9")
	log, _, _ := p.runAction(1, githubContext{"inputs.since": pr.fork})
	log.says("Building valuesls", newFinding)
}

func TestGitLabJob(t *testing.T) {
	pr := newPullRequest(t)
	for _, c := range []struct {
		commit, target, base string
		status               int
	}{{pr.head, "", pr.fork, 1}, {pr.merge, pr.base, pr.fork, 1}, {pr.Git("rev-parse", "feature^"), "", pr.fork, 0}} {
		p := pr.checkout(t, c.commit)
		_, text, _ := strings.Cut(p.read(filepath.Join(harness.Root(), "docs", "ci.md")), "# .gitlab-ci.yml\n")
		text, _, _ = strings.Cut(text, "```")
		var jobs map[string]struct {
			Script    []string
			Artifacts struct{ Paths []string }
		}
		p.must(yaml.Unmarshal([]byte(text), &jobs))
		job := jobs["valuesls"]
		p.env = append(p.env, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA="+c.target, "CI_MERGE_REQUEST_DIFF_BASE_SHA="+c.base)
		p.exec(c.status, "", testtools.Program(t, "sh"), "-ec", strings.Join(job.Script, "\n")).says("memroy").omits(oldFinding)
		result{T: t, stdout: p.read(p.path(job.Artifacts.Paths[0]))}.says("spec.replicas")
	}
}

func TestPreCommitSinceHead(t *testing.T) {
	p := newProject(t, web, files{
		"web/values-old.yaml": badUnit, "prod.yaml": "replicas: 2\n",
		"helmfile.yaml": "releases:\n- {name: web, chart: ./web, values: [prod.yaml]}\n",
	})
	run := p.withHooks("id: valuesls-check, args: [--since, HEAD], pass_filenames: false, always_run: true")
	p.git("commit", "-qm", "Add")
	run(0)
	p.git("rm", "-q", "prod.yaml")
	run(1).says("helmfile.yaml:2:").omits(oldFinding)
}
