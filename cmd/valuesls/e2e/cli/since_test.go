package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/internal/gittest"
)

// atRevision returns a project whose files are committed as HEAD.
func atRevision(t *testing.T, trees ...files) *project {
	t.Parallel()
	p, repository := newProject(t, trees...), gittest.New(t)
	repository.Dir = p.dir
	repository.Git("init")
	repository.Commit(nil)
	return p
}

// change writes files into the work tree. An empty text deletes one.
func (p *project) change(tree files) {
	for name, text := range tree {
		if text == "" {
			p.must(os.Remove(p.path(name)))
		} else {
			p.write(name, text)
		}
	}
}

func listing(releases ...string) string {
	return "version: 1\nreleases:\n  - {chart: ./web, name: " + strings.Join(releases, "}\n  - {chart: ./web, name: ") + "}\n"
}

func application(name, values string) string {
	return fmt.Sprintf("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec:\n  source:\n"+
		"    path: web\n    helm:\n      valuesObject: %s\n", name, values)
}

// appOfApps is a chart that deploys web once for each entry of "apps".
var appOfApps = files{
	"apps/Chart.yaml":          "apiVersion: v2\nname: apps\nversion: 1.0.0\n",
	"apps/values.yaml":         "apps: {}\n",
	"apps/templates/apps.yaml": "{{ range $name, $values := .Values.apps }}\n---\n" + application("{{ $name }}", "{{ toJson $values }}") + "{{ end }}\n",
}

func TestSinceReportsOnlyWhatIsNew(t *testing.T) {
	const settings = ".valuesls.yaml"
	template := web["web/templates/deployment.yaml"]
	for _, c := range []struct {
		name          string
		before, after files
		want          []string
	}{{
		name:   "lines move",
		before: files{"web/values-prod.yaml": badUnit},
		after:  files{"web/values-prod.yaml": "# For the sale.\nreplicas: 2\n" + badUnit + "replcas: 3\n"},
		want:   []string{"web/values-prod.yaml:4:1 warning"},
	}, {
		name:   "the mistake is replaced by another",
		before: files{"web/values-prod.yaml": badUnit},
		after:  files{"web/values-prod.yaml": "memory: 1GB\n"},
		want:   []string{"web/values-prod.yaml:1:9 error"},
	}, {
		name:   "a file is renamed",
		before: files{"web/values-prod.yaml": badUnit + "colour: blue\n"},
		after:  files{"web/values-prod.yaml": "", "web/values-live.yaml": badUnit + "colour: blue\n"},
	}, {
		name:   "a file is copied",
		before: files{"web/values-prod.yaml": badUnit},
		after:  files{"web/values-live.yaml": badUnit},
		want:   []string{"web/values-live.yaml:1:9 error"},
	}, {
		name:   "a value moves to another layer",
		before: files{settings: listing("a, values: [base.yaml, a.yaml]"), "base.yaml": badUnit + "colour: blue\n", "a.yaml": "replicas: 2\n"},
		after:  files{"base.yaml": "replicas: 2\n", "a.yaml": "colour: blue\n" + badUnit},
	}, {
		name:   "a declaration moves to another file",
		before: files{"all.yaml": application("a", "{memory: 512MB}") + "---\n" + application("b", "{}"), "more.yaml": application("c", "{}")},
		after:  files{"all.yaml": application("b", "{}"), "more.yaml": application("c", "{}") + "---\n" + application("a", "{memory: 512MB}")},
	}, {
		name:   "a new release shares an old warning",
		before: files{settings: listing("a, values: [base.yaml]"), "base.yaml": "colour: blue\n"},
		after:  files{settings: listing("a, values: [base.yaml]", "b, values: [base.yaml]")},
	}, {
		name:   "an old error reaches one more release",
		before: files{settings: listing("a, values: [base.yaml]", "b, values: [base.yaml, b.yaml]"), "base.yaml": badUnit, "b.yaml": "memory: 1Gi\n"},
		after:  files{"b.yaml": "replicas: 2\n"},
		want:   []string{"base.yaml:1:9 error"},
	}, {
		name:   "a template changes",
		before: files{"web/values-prod.yaml": bareNumber, "web/templates/deployment.yaml": strings.Replace(template, "toYaml", "quote", 1)},
		after:  files{"web/templates/deployment.yaml": template},
		want:   []string{"web/values-prod.yaml:2:9 error"},
	}, {
		name:   "a listed file is deleted",
		before: files{settings: listing("a, values: [a.yaml]"), "a.yaml": "replicas: 2\n"},
		after:  files{"a.yaml": ""},
		want:   []string{".valuesls.yaml:3:38 error"},
	}, {
		name:   "an ignore comment is removed",
		before: files{"web/values-prod.yaml": "colour: blue # valuesls: ignore=unread-key\n"},
		after:  files{"web/values-prod.yaml": "colour: blue\n"},
		want:   []string{"web/values-prod.yaml:1:1 warning"},
	}, {
		name:   "one child of an app of apps changes",
		before: files{"apps/values-prod.yaml": "apps:\n  a: {memory: 512MB}\n  b: {memory: 1Gi}\n"},
		after:  files{"apps/values-prod.yaml": "apps:\n  b: {memory: 512MB}\n  a: {memory: 512MB}\n"},
		want:   []string{"apps/values-prod.yaml:2:15 error"},
	}, {
		name:   "a syntax error was there before",
		before: files{"web/values-prod.yaml": "env: [a\n"},
		after:  files{"web/values-prod.yaml": "replicas: 2\nenv: [a\n"},
	}} {
		t.Run(c.name, func(t *testing.T) {
			p := atRevision(t, web, appOfApps, c.before)
			p.change(c.after)
			status := 0
			if len(c.want) > 0 {
				status = 1
			}
			p.run(status, "check", "--since", "HEAD", "--strict", "--format", "json").finds(c.want...)
		})
	}
}

func TestSinceSkipsWhatTheChangeCannotReach(t *testing.T) {
	p := atRevision(t, web, files{
		".valuesls.yaml": listing("first, values: [a.yaml]", "second, values: [b.yaml]"),
		"a.yaml":         badUnit, "b.yaml": badUnit,
		// Nothing says which environment it is, so each file that fits has a release of its own.
		"main.tf":       "variable \"env\" {}\nresource \"helm_release\" \"third\" {\n  name = \"third\"\n  chart = \"./web\"\n  values = [file(\"envs/${var.env}.yaml\")]\n}\n",
		"envs/dev.yaml": badUnit, "envs/live.yaml": badUnit,
	})
	p.change(files{"README.md": "Our releases.\n", "web/README.md": "Our chart.\n"})
	p.run(0, "check", "--since", "HEAD").prints("Nothing to check: no release has changed since HEAD.\n")

	p.write("a.yaml", badUnit+"replicas: 2\n")
	p.run(0, "check", "--since", "HEAD", "--format", "json").says(`"first"`, `"since": "HEAD"`).omits(`"second"`, "b.yaml")
	p.run(0, "check", "--since", "HEAD").says("no new problems since HEAD", "1 older finding not shown")
}

func TestSinceFollowsALinkIntoAChart(t *testing.T) {
	t.Parallel()
	const template = "web/templates/deployment.yaml"
	p, repository := newProject(t, web, files{"web/values-prod.yaml": bareNumber}), gittest.New(t)
	p.change(files{template: "", "shared/deployment.tpl": strings.Replace(web[template], "toYaml", "quote", 1)})
	p.must(os.Symlink("../../shared/deployment.tpl", p.path(template)))
	repository.Dir = p.dir
	repository.Git("init")
	repository.Commit(nil)
	p.write("shared/deployment.tpl", web[template])
	p.run(1, "check", "--since", "HEAD", "--format", "json").finds("web/values-prod.yaml:2:9 error")
}

func TestSinceRefusesWhatItCannotCompare(t *testing.T) {
	p := atRevision(t, web)
	p.run(2, "check", "--since", "origin/trunk").says("origin/trunk").omits("no new problems", "Nothing to check")
	p.run(2, "check", "--since", "").says("--since needs a Git revision")
	other := newProject(t, web)
	p.run(2, "check", "--since", "HEAD", "web", other.path("web")).says("lies outside")
	other.run(2, "check", "--since", "HEAD").says("Git repository")
}

// claim is a template for web.
const claim = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: {{ .Values.disk.size }}}
`

func TestSinceBlamesTheLineThatBreaksAnUpgrade(t *testing.T) {
	const wrapper = "apiVersion: v2\nname: site\nversion: 1.0.0\ndependencies:\n  - {name: web, repository: 'file://../%s', version: %s}\n"
	sized := func(size string) string { return web["web/values.yaml"] + "disk: {size: " + size + "}\n" }
	next := files{
		"next/Chart.yaml": "apiVersion: v2\nname: web\nversion: 2.0.0\n", "next/values.yaml": sized("1Gi"), "next/templates/claim.yaml": claim,
		"web/values.yaml": sized("5Gi"), "web/templates/claim.yaml": claim,
	}
	for _, c := range []struct {
		name          string
		before, after files
		want          []string
	}{{
		name:   "one of several changed values",
		before: files{"web/values-prod.yaml": "replicas: 2\ndisk: {size: 9Gi}\n"},
		after:  files{"web/values-prod.yaml": "replicas: 3\ndisk: {size: 6Gi}\nmemory: 1Gi\n"},
		want:   []string{"web/values-prod.yaml:2:14 error"},
	}, {
		name:   "a value that is removed",
		before: files{"web/values-prod.yaml": "replicas: 2\ndisk: {size: 9Gi, class: a}\n"},
		after:  files{"web/values-prod.yaml": "replicas: 2\ndisk: {class: a}\n"},
		want:   []string{"web/values-prod.yaml:2:1 error"},
	}, {
		name:   "a default",
		before: files{".valuesls.yaml": listing("a", "b, set: [disk.size=9Gi]")},
		after:  files{"web/values.yaml": sized("2Gi")},
		want:   []string{"web/values.yaml:5:8 error"},
	}, {
		name:   "a default that every release overrides",
		before: files{".valuesls.yaml": listing("b, set: [disk.size=9Gi]")},
		after:  files{"web/values.yaml": sized("2Gi")},
	}, {
		name:   "the version of a dependency",
		before: files{"site/Chart.yaml": fmt.Sprintf(wrapper, "web", "1.0.0"), "site/values-prod.yaml": "web: {replicas: 2}\n"},
		after:  files{"site/Chart.yaml": fmt.Sprintf(wrapper, "next", "2.0.0")},
		want:   []string{"site/Chart.yaml:5:56 error", "site/values-prod.yaml:1:7 warning"},
	}, {
		name:   "a value that is refused anyway is not taken for its default",
		before: files{"web/values-prod.yaml": "disk: {size: 9Gi}\n"},
		after:  files{"web/values-prod.yaml": "disk: {size: 10GB}\n"},
		want:   []string{"web/values-prod.yaml:1:14 error"},
	}, {
		name:   "a value that becomes unknown",
		before: files{"main.tf": "resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"./web\"\n  values = [yamlencode({disk = {size = \"9Gi\"}})]\n}\n"},
		after:  files{"main.tf": "resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"./web\"\n  values = [yamlencode({disk = {size = data.a.b.c}})]\n}\n"},
	}} {
		t.Run(c.name, func(t *testing.T) {
			p := atRevision(t, web, next, c.before)
			p.change(c.after)
			status := 0
			if len(c.want) > 0 {
				status = 1
			}
			p.run(status, "check", "--since", "HEAD", "--format", "json").finds(c.want...)
		})
	}
}
