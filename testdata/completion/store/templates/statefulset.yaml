apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: store
spec:
  serviceName: store
  updateStrategy: {{- toYaml .Values.updateStrategy | nindent 4 }}
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      containers:
        - name: store
          image: store:1
          env: {{- toYaml .Values.env | nindent 12 }}
          resources:
            limits:
              memory: {{ include "store.memory" (dict "name" .Values.preset) }}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: {{- toYaml .Values.accessModes | nindent 10 }}
        resources:
          requests: {storage: 1Gi}
