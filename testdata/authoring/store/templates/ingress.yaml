{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $.Release.Name }}
spec:
  rules:
    {{- range .hosts }}
    - host: {{ .host }}
      http:
        paths:
          - path: {{ .path }}
            pathType: Prefix
            backend: {service: {name: store, port: {number: {{ $.Values.ports.web.number }}}}}
    {{- end }}
{{- end }}
{{- end }}
