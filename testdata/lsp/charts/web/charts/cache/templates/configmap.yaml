apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-cache
data:
  lifetime: {{ .Values.lifetime | quote }}
