apiVersion: v1
kind: Secret
metadata: {name: auth}
data:
  user: {{ b64enc .Values.auth.user | quote }}
  password: {{ .Values.auth.password | default (randAlphaNum 16) | b64enc }}
