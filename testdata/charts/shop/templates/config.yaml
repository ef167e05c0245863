apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  BANNER: {{ tpl .Values.banner . | quote }}
  MAX_UPLOAD_BYTES: {{ .Values.maxUploadBytes | quote }}
  SEND_USAGE: {{ .Values.sendUsage | default true | quote }}
  NOTEBOOK: {{ toJson .Values.notebook | quote }}
  {{- if .Values.debug }}
  LOG_LEVEL: debug
  {{- end }}
  settings.conf: |
    {{- range $key, $value := .Values.settings }}
    {{ $key }} {{ $value }}
    {{- end }}
