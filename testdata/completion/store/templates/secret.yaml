apiVersion: v1
kind: Secret
metadata:
  name: store
type: {{ .Values.auth.type }}
stringData:
  password: {{ .Values.auth.password | default "letmein" | quote }}
