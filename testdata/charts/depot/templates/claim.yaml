{{- if include "depot.hasOwnClaim" . }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: depot
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: {{ .Values.persistence.size | quote }}
{{- end }}
