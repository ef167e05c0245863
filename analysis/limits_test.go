package analysis_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis"
)

func archive(t *testing.T, files map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	out := tar.NewWriter(zipped)
	for name, text := range files {
		err := out.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(text))})
		if _, failure := out.Write([]byte(text)); errors.Join(err, failure) != nil {
			t.Fatal(err, failure)
		}
	}
	if err := errors.Join(out.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

// carriesOn checks that a workspace still works.
func carriesOn(t *testing.T, p *project) {
	t.Helper()
	p.edit(override, "workers: \"2\"\n")
	wantSummary(t, p, override, "1 error needs-number")
}

func TestHostileValues(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.TrimSuffix(strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9), ", "))
	}
	p := newProject(t, nil, analysis.Options{})
	for name, c := range map[string]struct{ text, want string }{
		"nested brackets":    {"settings: " + strings.Repeat("[", 100_000), "limit-reached"},
		"alias bomb":         {bomb, "limit-reached"},
		"huge file":          {"banner: " + strings.Repeat("x", 6<<20), "limit-reached"},
		"tiny quantity":      {memory("\"1e-999999999\""), "invalid-quantity"},
		"tpl calling itself": {"banner: '{{ tpl .Values.banner . }}'\n", "template-error"},
		"endless memory":     {"banner: '{{ until 2000000000 }}'\n", "template-error"},
	} {
		t.Run(name, func(t *testing.T) {
			p.t = t
			p.edit(override, c.text)
			if found := p.check(override).Diagnostics; len(found) != 1 || found[0].Rule != c.want {
				t.Errorf("want one %s, got %s", c.want, messages(p.check(override)))
			}
			carriesOn(t, p)
		})
	}
}

func TestFiftyThousandKeys(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector its render may run into the time limit")
	}
	var text strings.Builder
	text.WriteString("settings:\n")
	for i := range 50_000 {
		fmt.Fprintf(&text, "  key%d: value\n", i)
	}
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, text.String()+"workers: \"2\"\n")
	wantSummary(t, p, override, "50002 error needs-number")
}

func TestRunawayTemplates(t *testing.T) {
	for name, template := range map[string]string{
		"endless range": "{{ range 100000000000 }}{{ end }}",
		"cyclic map":    `{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`,
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name == "endless range" {
				t.Skip("it runs into the time limit")
			}
			p := newProject(t, miniChart("a: 1", template), analysis.Options{})
			p.edit("mini/values-prod.yaml", "a: 2\n")
			wantSummary(t, p, "mini/values-prod.yaml", "1 warning limit-reached")
			carriesOn(t, p)
		})
	}
}

func TestHostileCharts(t *testing.T) {
	const secret = "s3cr3t-outside"
	outside := filepath.Join(t.TempDir(), "outside.yaml")
	if err := os.WriteFile(outside, []byte(`{"enum": ["`+secret+`"], "a": "`+secret+`"}`), 0o644); err != nil {
		t.Fatal(err)
	}
	bomb := miniChart("", "")
	for i := range 30 {
		bomb[fmt.Sprint("mini/zeros", i)] = strings.Repeat("0", 4<<20)
	}
	leak := `{{ fail (print (.Files.Get "link") .Values.a) }}`
	for name, c := range map[string]struct {
		files, links map[string]string
		want         string
	}{
		"archive bomb":          {files: map[string]string{"mini/charts/x-1.tgz": archive(t, bomb)}, want: "larger than"},
		"archive that climbs":   {files: map[string]string{"mini/charts/x-1.tgz": archive(t, map[string]string{"x/../../up": ""})}, want: "parent directory"},
		"link loop":             {links: map[string]string{"mini/templates/loop": ".."}, want: "links back"},
		"linked template":       {links: map[string]string{"mini/templates/link.yaml": outside}, want: "outside the workspace"},
		"linked defaults":       {links: map[string]string{"mini/values.yaml": outside}, want: "outside the workspace"},
		"linked file":           {links: map[string]string{"mini/link": outside}, want: "main.yaml:1 says"},
		"reference to a file":   {files: map[string]string{"mini/values.schema.json": `{"$ref": "file://` + filepath.ToSlash(outside) + `"}`}, want: "not applied"},
		"dependency by path":    {files: map[string]string{"mini/Chart.yaml": "apiVersion: v2\nname: mini\nversion: 1.0.0\ndependencies: [{name: x, repository: 'file://" + filepath.Dir(outside) + "'}]"}, want: "is missing"},
		"template with a fault": {files: map[string]string{"mini/templates/main.yaml": "{{ if }}"}, want: "cannot be rendered"},
	} {
		t.Run(name, func(t *testing.T) {
			files := miniChart("a: ''", leak)
			maps.Copy(files, c.files)
			p := newProject(t, files, analysis.Options{})
			for link, target := range c.links {
				_ = os.Remove(p.path(link))
				if err := os.Symlink(target, p.path(link)); err != nil {
					t.Fatal(err)
				}
			}
			p.edit("mini/values-prod.yaml", "b: 1\n")
			report := p.check("mini/values-prod.yaml")
			preview, err := p.Snapshot().Preview(t.Context(), p.path("mini/values-prod.yaml"), analysis.Manifests)
			if said := messages(report); !report.Partial || !strings.Contains(said, c.want) || strings.Contains(fmt.Sprint(said, preview, err), secret) {
				t.Errorf("partial: %t; want %q and no secret in:\n%s\n%s", report.Partial, c.want, said, preview)
			}
		})
	}
}

func TestChangesOnDisk(t *testing.T) {
	p := newProject(t, miniChart("a: x", configMap("a: {{ .Values.a | quote }}")), analysis.Options{})
	const file = "mini/values-prod.yaml"
	p.write(file, "a: 1\n")
	if wantSummary(t, p, file, ""); p.Refresh() {
		t.Error("nothing changed, but Refresh says so")
	}
	p.write("mini/templates/main.yaml", configMap("a: {{ .Values.a | b64enc | quote }}"))
	if !p.Refresh() || p.Refresh() {
		t.Error("Refresh must report a changed template once")
	}
	wantSummary(t, p, file, "1 error needs-string")

	p.edit("mini/templates/main.yaml", configMap("b: c"))
	p.edit("mini/values.yaml", "b: 1")
	wantSummary(t, p, file, "1 warning unread-key")
}

func TestCancelledCheck(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, "workers: 2\n")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Snapshot().Check(ctx, p.path(override)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	carriesOn(t, p)
}

func TestHundredsOfMistakes(t *testing.T) {
	const mistakes = 300
	var text strings.Builder
	text.WriteString("labels:\n  id: &id 1000\npodSecurityContext:\n  runAsUser: *id\nenv:\n")
	for i := range mistakes {
		fmt.Fprintf(&text, "  - name: V%d\n    value: true\n", i)
	}
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, text.String())
	snapshot, fixable := p.Snapshot(), 0
	report := p.check(override)
	for _, d := range report.Diagnostics {
		if fixes, err := snapshot.Fixes(t.Context(), d); err == nil && fixes[0].Safe {
			fixable++
		}
	}
	// The anchored number cannot be quoted, and must not spoil the others.
	if len(report.Diagnostics) != mistakes+1 || report.Partial || fixable != mistakes {
		t.Errorf("%d diagnostics, of which %d can be fixed; partial: %t", len(report.Diagnostics), fixable, report.Partial)
	}
	if fixed := p.fixAll(override, false); fixed != strings.ReplaceAll(text.String(), "true", `"true"`) {
		t.Errorf("got %s", fixed)
	}
}

func TestCheckAfterClose(t *testing.T) {
	p := newProject(t, nil, analysis.Options{})
	p.edit(override, "workers: 2\n")
	p.Close()
	if _, err := p.Snapshot().Check(t.Context(), p.path(override)); err == nil {
		t.Error("a closed workspace rendered a chart")
	}
}
