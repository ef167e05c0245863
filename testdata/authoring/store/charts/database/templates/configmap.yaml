apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-db
data:
  size: {{ .Values.size | quote }}
  port: {{ .Values.service.port | quote }}
  region: {{ .Values.global.region | quote }}
