apiVersion: v1
kind: Service
metadata:
  name: depot
spec:
  {{- if eq (toString .Values.serviceType) "Headless" }}
  clusterIP: None
  {{- else }}
  type: {{ .Values.serviceType }}
  {{- end }}
  selector: {app: depot}
  ports:
    - port: {{ .Values.port }}
