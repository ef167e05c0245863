{{- define "shop.image" -}}
{{ .Values.global.registry | default .Values.image.registry }}/shop:{{ .Values.image.tag | default .Chart.AppVersion }}
{{- end }}

{{- define "shop.labels" -}}
app: {{ .Release.Name }}
{{- with .Values.labels }}
{{ toYaml . }}
{{- end }}
{{- end }}
