apiVersion: v1
kind: Service
metadata: {name: queue}
spec:
  ports: [{port: {{ .Values.port }}}]
---
{apiVersion: v1, kind: Secret, metadata: {name: queue}, stringData: {cookie: {{ quote .Values.cookie }}}}
