{{- if .Values.autoscaling.enabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: depot
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: depot}
  maxReplicas: {{ .Values.autoscaling.max | int }}
{{- end }}
