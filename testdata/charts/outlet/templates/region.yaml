apiVersion: v1
kind: Service
metadata: {name: region}
spec:
  ports:
    - port: {{ index .Values.regions .Values.lookupKey }}
