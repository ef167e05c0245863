apiVersion: v1
kind: Service
metadata: {name: admin}
spec:
  ports:
    - port: {{ tpl (replace "KEY" "adminPort" .Values.portText) . }}
