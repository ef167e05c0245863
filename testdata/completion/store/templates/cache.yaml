{{- with .Values.cache }}
apiVersion: example.com/v1
kind: Cache
metadata:
  name: store
spec: {{- toYaml . | nindent 2 }}
{{- end }}
