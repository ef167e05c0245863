apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}
data:
  MAX_KEYS: {{ .Values.maxKeys | int | quote }}
