apiVersion: example.com/v1
kind: Backup
metadata:
  name: depot
spec: {{- toYaml .Values.backup | nindent 2 }}
