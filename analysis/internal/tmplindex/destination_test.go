package tmplindex_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/valuesls/valuesls/analysis/internal/tmplindex"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// checkFlag wants the flag on some read of yes, and on no read of no.
func checkFlag(t *testing.T, fs files, flag func(tmplindex.Read) bool) {
	t.Helper()
	x := fs.index(t)
	for key, want := range map[string]bool{"yes": true, "no": false} {
		reads := append(x.Reads(values.Keys(key)), x.Reads(values.Keys(key, "leaf"))...)
		if !strings.Contains(fs["templates/a.yaml"]+fs["values.yaml"], "."+key) {
			continue
		}
		if len(reads) == 0 || slices.ContainsFunc(reads, flag) != want {
			t.Errorf("%s: the reads of %s are %+v", fs["templates/a.yaml"], key, reads)
		}
	}
}

func TestInSecret(t *testing.T) {
	const yes, no = "{{ .Values.yes }}", "{{ .Values.no }}"
	for _, template := range []string{
		"kind: Secret\nmetadata:\n  name: " + no + "\ndata:\n  a: " + yes,
		"kind: \"Secret\" # why\r\nstringData:\r\n  a: |\r\n    b: " + yes + "\r\ntype: " + no,
		"data:\n  a: " + yes + "\nkind: 'Secret'\n---\ndata:\n  a: " + no + "\nkind: ConfigMap",
		"kind: ConfigMap\ndata:\n  a: " + no + "\n---\nkind: Secret\ndata:\n{{- toYaml .Values.yes | nindent 2 }}",
		"kind: SecretStore\ndata:\n  a: " + no,
		"# kind: Secret\n{{/*\nkind: Secret\n*/}}\ndata:\n  a: " + no + "\nkind: ConfigMap",
		"kind: Gateway\nref:\n  kind: Secret\n  name: " + no + "\ndata:\n  a: " + no,
		"kind: Secret\nmetadata:\n  annotations:\n    data: " + no,
		"kind: Secret\ndata:\n{{- if .Values.no -}}\n  a: " + yes + "\n{{- end }}",
		"kind: Secret\ndata:\n{{- range $k, $v := .Values.yes }}\n  {{ $k }}: {{ $v | quote }}\n{{- end }}",
		"{{ if .Release.IsInstall }}kind: Secret\ndata:\n  a: " + yes + "\n{{ else }}\nkind: ConfigMap\ndata:\n  a: " + no + "\n{{ end }}",
		`kind: {{ ternary "Secret" "ConfigMap" .Values.no }}` + "\ndata:\n  a: " + yes,
		`{{ define "n" }}` + no + `{{ end }}{{ define "y" }}{{ if include "n" . }}{{ lookup "v1" "Secret" (include "n" .) "a" }}` + yes + "{{ end }}{{ end }}\n" +
			"kind: Secret\ndata:\n  a: {{ include \"y\" . }}",
		`{{ define "k" }}Secret{{ end }}` + "\nkind: {{ include \"k\" . | quote }}\ntype: " + no + "\nstringData:\n  a: " + yes,
		"data:\n  a: " + yes + "\nkind: \"{{ .Values.kind }}\"\n---\nkind: ConfigMap\n{{ include \"k\" . }}\ndata:\n  a: " + no,
		`{{ define "head" }}kind: Secret{{ end }}` + "\nkind: ConfigMap\ndata:\n  a: " + no + "\n---\n{{ include \"head\" . }}\ndata:\n  a: " + yes,
		"{{ define \"body\" }}\ndata:\n  a: " + no + "\n{{ end }}\nkind: ConfigMap\n{{ include \"body\" . }}",
		"{{ range list 1 2 }}\n--- # two\nkind: Secret\ndata:\n  a: {{ $.Values.yes }}\n{{ end }}\n---\nkind: Service\nspec:\n  a: " + no,
		"{\n  \"kind\": \"Secret\",\n  \"type\": " + no + ",\n  \"data\": {\n    \"a\": " + yes + "\n  }\n}",
		"{kind: Secret, metadata: {name: " + no + " }, data: {a: b, c: " + yes + " }}\n---\n{kind: ConfigMap, data: {a: " + no + " }}",
		"{\"stringData\": {\"a\": " + yes + " },\n \"kind\": \"Secret\", \"type\": " + no + " }",
		"kind: List\nitems:\n- {kind: Secret, data: {a: " + yes + " }}\n- {kind: ConfigMap, data: {a: " + no + " }}",
		"kind: Secret\nstringData:\n  a: |\n    {\"kind\": \"other\", \"b\": " + yes + " }\ntype: " + no,
		`{{ dict "kind" "Secret" "type" .Values.no "data" (dict "a" (quote .Values.yes)) | toYaml }}`,
		`{{ $s := dict "kind" "Secret" }}{{ $_ := set $s "stringData" .Values.yes }}{{ list $s (dict "kind" "ConfigMap" "data" .Values.no) | toJson }}`,
		`{{ define "y" }}a: ` + yes + `{{ end }}{{ $d := include "y" . | fromYaml }}{{ dict "kind" "Secret" "type" .Values.no "data" $d | toYaml }}`,
		`{{ $s := fromYaml "{kind: Secret}" }}{{ $_ := set $s "stringData" .Values.yes }}{{ toYaml $s }}`,
		`{{ printf "kind: Secret\nstringData: {a: %s}" .Values.yes }}`,
		"kind: List\nitems:\n- kind: Secret\n  data:\n    a: " + yes + "\n- data:\n    a: " + no,
		`{{ define "y" }}{{ include "z" . }}{{ end }}{{ define "z" }}` + yes + `{{ end }}{{ define "n" }}` + no + "{{ end }}\n" +
			"kind: Secret\nmetadata:\n  a: {{ include \"n\" . }}{{ include \"y\" . }}\ndata:\n  a: {{ template \"y\" . }}",
		"{{ define \"y\" }}" + yes + "{{ end }}{{ $a := include \"y\" . }}{{ $b := $a }}{{ $c := quote .Values.no }}\nkind: Secret\ndata:\n  a: {{ $b }}",
		"{{ define \"body\" }}\ntype: " + no + "\ndata:\n  a: " + yes + "\n{{ end }}\nkind: Secret\n{{ include \"body\" . }}",
		"{{ define \"all\" }}\nkind: Secret\ndata:\n{{ toYaml .Values.yes | indent 2 }}\ntype: " + no + "{{ end }}{{ include \"all\" . }}",
	} {
		checkFlag(t, oneTemplate(template), func(r tmplindex.Read) bool { return r.InSecret })
	}
	checkFlag(t, files{
		"templates/a.yaml": "kind: Secret\ntype: {{ tpl .Values.b . }}\ndata:\n  a: {{ tpl .Values.a . }}",
		"values.yaml":      "a: '" + yes + "'\nb: '" + no + "'",
	}, func(r tmplindex.Read) bool { return r.InSecret })
}

func TestMerged(t *testing.T) {
	for _, template := range []string{
		`{{ merge .Values.yes .Values.base | toYaml }}{{ toYaml .Values.no }}`,
		`{{ mustMerge (deepCopy .Values.yes) .Values.base | toJson }}`,
		`{{ mergeOverwrite .Values.base .Values.no | toYaml }} merge {{/* merge */}}`,
		`{{ $_ := merge .Values.yes .Values.base }}{{ toYaml .Values.yes }}`,
		`{{ with .Values.yes }}{{ $all := merge (deepCopy .) $.Values.base }}{{ toYaml $all.leaf }}{{ end }}`,
		`{{ define "h" }}{{ merge dict .a .b | toYaml }}{{ end }}{{ include "h" (dict "a" .Values.yes "b" .Values.base) }}`,
		`{{ tpl (toYaml .Values.yes) . | fromYaml | merge dict | toYaml | printf "%s%s" .Values.no }}`,
		`{{ define "h" }}a: {{ toJson .Values.yes }}{{ end }}{{ $c := include "h" . | fromYaml }}{{ merge $c .Values.base | toYaml }}`,
		`{{ $_ := merge (dict "a" 1) . }}{{ toYaml .Values.no }}`,
	} {
		checkFlag(t, oneTemplate(template), func(r tmplindex.Read) bool { return r.Merged })
	}
}
