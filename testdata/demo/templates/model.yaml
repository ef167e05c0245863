apiVersion: serving.example.com/v1
kind: Model
metadata:
  name: {{ .Release.Name }}
spec:
  resources:
    limits: {{- toYaml .Values.model.limits | nindent 6 }}
