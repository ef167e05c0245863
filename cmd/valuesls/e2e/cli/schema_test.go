package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/internal/testtools"
)

func TestSchemaInHelm(t *testing.T) {
	p := newProject(t, files{
		"good.yaml": "replicas: \"2\"\nresources: null\npersistence: {size: big}\nunknown: 1\n",
		"bad.yaml":  "persistence: {enabled: true, size: 1GB}\n",
	})
	p.must(os.CopyFS(p.path("depot"), os.DirFS("../../../../testdata/charts/depot")))
	p.write("depot/values.schema.json", p.run(0, "schema", "depot").stdout)
	for _, name := range []string{"helm-early", "helm", "helm4"} {
		t.Run(name, func(t *testing.T) {
			helm, p := testtools.Program(t, name), &project{t, p.dir, p.env}
			p.exec(0, "", helm, "template", "depot", "-f", "good.yaml", "--set", "port=80,store.enabled=true,probe.periodSeconds=5")
			p.exec(1, "", helm, "template", "depot", "-f", "bad.yaml").says("specifications of the schema", "size")
			p.exec(1, "", helm, "template", "depot", "--set", "store.enabled=true,store.port=80800").says("specifications of the schema", "port")
		})
	}
}

func TestSchemaIsTheSameForEveryFormOfAChart(t *testing.T) {
	p, remote := newProject(t, web, files{"web-1.0.0.tgz": pack(web)}), newRepository(t).URL+"/web@1.0.0"
	want := p.run(0, "schema", "web").says("How many pods to run.").stdout
	p.run(0, "schema", "web", "--jobs=1").prints(want)
	p.run(0, "schema", "web-1.0.0.tgz").prints(want)
	p.run(2, "schema", remote).says("not downloaded", "valuesls fetch").prints("")
	p.run(0, "fetch", "--chart", remote)
	p.run(0, "schema", remote).prints(want)
	// A shell empties the file before the command starts.
	for _, existing := range []string{"", want, `{"properties": {"old": {"description": "Stale."}}, "required": ["old"]}`} {
		p.write("web/values.schema.json", existing)
		p.run(0, "schema", "web").prints(want)
	}
}

func TestSchemaOfAChartThatRequiresAValue(t *testing.T) {
	const template = "web/templates/deployment.yaml"
	p := newProject(t, web, files{template: strings.Replace(web[template], "web:1", `{{ required "name an image" .Values.image }}`, 1)})
	p.write("web/values.schema.json", p.run(0, "schema", "web").stdout)
	helm := testtools.Program(t, "helm")
	p.exec(0, "", helm, "template", "web", "--set", "image=web")
	p.exec(1, "", helm, "template", "web", "--set", "image=web,memory=1GB").says("specifications of the schema")
}

func TestSchemaRefusesBadInput(t *testing.T) {
	for name, c := range map[string]struct {
		tree files
		args []string
		says string
	}{
		"no argument":          {nil, nil, "1 arg"},
		"an empty name":        {nil, []string{""}, "empty"},
		"no such folder":       {nil, []string{"./absent"}, "absent"},
		"a folder of no chart": {files{"docs/a.txt": "a"}, []string{"docs"}, "Chart.yaml"},
		"a broken archive":     {files{"a.tgz": "a"}, []string{"a.tgz"}, "cannot be loaded"},
		"broken defaults":      {files{"web/values.yaml": "a: ["}, []string{"web"}, "values.yaml"},
		"a broken template":    {files{"web/templates/a.yaml": "{{ if }}"}, []string{"web"}, "does not render"},
		"a missing dependency": {files{"web/Chart.yaml": web["web/Chart.yaml"] + "dependencies: [{name: db, version: 1.0.0}]\n"}, []string{"web"}, "db is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			newProject(t, web, c.tree).run(2, append([]string{"schema"}, c.args...)...).says(c.says).prints("")
		})
	}
}
