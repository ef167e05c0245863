{{- if and .Values.licence (not (hasPrefix "L-" (toString .Values.licence))) }}
{{- fail (printf "the licence %v (%s) is not valid" .Values.licence (toString .Values.licence | upper | trunc 12)) }}
{{- end }}
apiVersion: v1
kind: ConfigMap
metadata: {name: outlet}
data:
  banner: {{ tpl .Values.banner . | quote }}
  store: {{ toJson .Values.store | quote }}
  rules: {{ mustFromJson .Values.rules | toJson | quote }}
  parallel: {{ gt .Values.workers 1.0 | quote }}
  level: {{ if .Values.debug }}debug{{ else }}info{{ end }}
  settings.conf: |
    {{- range $key, $value := .Values.settings }}
    {{ $key }} {{ $value }}
    {{- end }}
