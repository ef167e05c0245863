{{- if .Values.ingress.enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: outlet}
spec:
  rules:
    - host: {{ required "an ingress needs a host" .Values.ingress.host }}
      http:
        paths:
          {{- range .Values.ingress.paths }}
          - {path: {{ quote . }}, pathType: Prefix, backend: {service: {name: admin, port: {number: 9000}}}}
          {{- end }}
{{- end }}
