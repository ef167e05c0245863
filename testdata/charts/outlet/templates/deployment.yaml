apiVersion: apps/v1
kind: Deployment
metadata:
  name: outlet
  labels: {app: postgres-admin}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {app: outlet}
  template:
    metadata:
      labels: {app: outlet}
      annotations: {{- toYaml .Values.annotations | nindent 8 }}
    spec:
      volumes: {{- toYaml .Values.volumes | nindent 8 }}
      containers:
        - name: outlet
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: {{ toJson .Values.args }}
          env:
            - name: WEBHOOK
              value: {{ quote .Values.webhook }}
            {{- range $name, $value := .Values.extraEnv }}
            - name: {{ $name }}
              value: {{ $value }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- with .Values.probe }}
          readinessProbe: {{- toYaml . | nindent 12 }}
          {{- end }}
