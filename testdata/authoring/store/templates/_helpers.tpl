{{/*
The address of an image. Usage: {{ include "store.image" (dict "image" .Values.image) }}
*/}}
{{- define "store.image" -}}
{{ .image.repository }}:{{ .image.tag }}
{{- end }}

{{- define "store.unused" -}}
{{ with .Values.auth }}{{ .user }}{{ end }}
{{- end }}
