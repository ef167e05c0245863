apiVersion: example.com/v1
kind: Schedule
metadata: {name: outlet}
spec:
  tier: {{ .Values.global.tier }}
  plan: {{ include "outlet.plan" . }}
  {{- with .Values.schedule }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
