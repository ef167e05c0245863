{{- $auth := .Values.auth -}}
apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
stringData:
  password: {{ $auth.password | quote }}
  user: {{ get $auth "user" | quote }}
