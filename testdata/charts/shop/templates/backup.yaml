apiVersion: example.com/v1
kind: Backup
metadata:
  name: {{ .Release.Name }}
spec:
  limits: {{- toYaml .Values.backup.limits | nindent 4 }}
