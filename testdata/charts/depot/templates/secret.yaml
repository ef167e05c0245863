apiVersion: v1
kind: Secret
metadata:
  name: depot
stringData:
  admin: {{ quote .Values.adminPassword }}
  login: {{ quote .Values.login }}
