apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: queue
spec:
  storageClassName: {{ .Values.classA | default .Values.classB | quote }}
  accessModes:
    {{- range .Values.accessModes }}
    - {{ . | quote }}
    {{- end }}
  resources:
    requests: {storage: 1Gi}
