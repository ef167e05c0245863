package cli_test

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/valuesls/valuesls/cmd/valuesls/internal/harness"
	"github.com/valuesls/valuesls/internal/testtools"
)

const prod = "web/values-prod.yaml"

func TestFixAppliesSafeFixesAndSaysWhatIsLeft(t *testing.T) {
	p := newProject(t, web, files{prod: bareNumber + badUnit})
	p.run(1, "fix").says("Fixed 1 problem in ", "After these fixes:", prod+":3:9: error", "--unsafe")
	p.wantFile(prod, quotedNumber+badUnit)
	p.run(1, "fix").omits("Fixed")
	p.run(0, "fix", "--unsafe").says("no problems")
	p.wantFile(prod, quotedNumber+"memory: 512Mi\n")
}

func TestDiff(t *testing.T) {
	const name = "web/values é.yaml"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	p := newProject(t, web, files{name: crlf(bareNumber)})
	diff := p.run(1, "fix", "--diff").says("Would fix 1 problem").stdout
	p.wantFile(name, crlf(bareNumber))
	p.exec(0, diff, testtools.Program(t, "git"), "apply", "-p0", "--unidiff-zero")
	p.wantFile(name, crlf(quotedNumber))
	p.run(0, "fix", "--diff").prints("")
}

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(text string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
}

func TestFilesKeepTheirForm(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"BOM":              func(s string) string { return "\ufeff" + s },
		"CRLF":             strings.NewReplacer("\n", "\r\n").Replace,
		"no final newline": strings.TrimSpace,
		"UTF-16LE":         inUTF16(binary.LittleEndian),
		"UTF-16BE":         inUTF16(binary.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			before, after := save("env: {A: é😀, PORT: 80}\n"), save("env: {A: é😀, PORT: \"80\"}\n")
			p := newProject(t, web, files{prod: before})
			p.run(1, "check", "--format=json").finds(prod + ":1:20 error")
			p.exec(0, before, harness.Binary, "fix", "-", "--stdin-filename", prod).prints(after)
			p.wantFile(prod, before)
			p.run(0, "fix")
			p.wantFile(prod, after)
		})
	}
}

func TestFilterNeverLosesItsInput(t *testing.T) {
	p := newProject(t, web, files{prod: bareNumber})
	filter := []string{"fix", "-", "--stdin-filename", prod}
	p.exec(1, bareNumber+"a: [", harness.Binary, filter...).prints(bareNumber + "a: [")
	p.exec(2, bareNumber, harness.Binary, append(filter, "--chart", "./gone")...).prints(bareNumber)
	p.exec(0, "", harness.Binary, filter...).prints("")
}

func TestFixFollowsLinks(t *testing.T) {
	p := newProject(t, web, files{"shared/env.yaml": bareNumber})
	for _, link := range []string{prod, "web/values-dev.yaml"} {
		if err := os.Symlink("../shared/env.yaml", p.path(link)); err != nil {
			t.Skip(err)
		}
	}
	p.run(1, "fix", "--diff").says("Would fix 1 problem in shared/env.yaml.\n\n")
	p.run(0, "fix").says("no problems")
	p.wantFile("shared/env.yaml", quotedNumber)
	if _, err := os.Readlink(p.path("web/values-dev.yaml")); err != nil {
		t.Error(err)
	}
}

func TestAReadOnlyFileIsRefusedAndTheRestFixed(t *testing.T) {
	p := newProject(t, web, files{"web/values-dev.yaml": bareNumber, prod: bareNumber})
	p.must(os.Chmod(p.path("web/values-dev.yaml"), 0o444))
	p.run(2, "fix").says("values-dev.yaml was not fixed: it is read-only")
	p.wantFile("web/values-dev.yaml", bareNumber)
	p.wantFile(prod, quotedNumber)
}

func TestAFailedWriteLosesNothing(t *testing.T) {
	long := bareNumber + strings.Repeat("# padding\n", 500)
	p := newProject(t, web, files{prod: long})
	// Like a full disk, the limit lets a write start and stops it halfway.
	p.exec(2, "", testtools.Program(t, "sh"), "-c", `ulimit -f 1 && exec "$0" fix`, harness.Binary).says("was not fixed").omits("Fixed")
	p.wantFile(prod, long)
	if entries, _ := os.ReadDir(p.path("web")); len(entries) != 4 {
		t.Errorf("the chart holds %v", entries)
	}
}

func TestFixesInSeveralLayers(t *testing.T) {
	p := newProject(t, web, files{"a.yaml": "env: {A: 1}\n", "b.yaml": "env: {B: 2}\n"})
	p.run(1, "fix", "--chart", "web", "-f", "a.yaml", "-f", "b.yaml", "--set", "env.C=3").says("--set:1:7: error", "1 error")
	p.wantFile("a.yaml", "env: {A: \"1\"}\n")
	p.wantFile("b.yaml", "env: {B: \"2\"}\n")
}

func TestFixInTerraform(t *testing.T) {
	const release = `resource "helm_release" "web" {
  name  = "web"
  chart = "./web"
  set {
    name  = "env.PORT"
    value = 8080
`
	p := newProject(t, web, files{"main.tf": release + "  }\n}\n"})
	p.run(1, "check", "--format=json").finds("main.tf:6:13 error")
	p.run(0, "fix")
	p.wantFile("main.tf", release+"    type  = \"string\"\n  }\n}\n")
}
