{{- define "store.flavor" -}}
{{ .Values.flavor | default "plain" }}
{{- end }}

{{- define "store.memory" -}}
{{- $presets := dict "small" "64Mi" "large" "1Gi" -}}
{{ index $presets .name }}
{{- end }}
