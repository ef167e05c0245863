apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}-web
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-web
    spec:
      containers:
        - name: web
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- /* valuesls: ignore=fragile-number (the demo shows what this does to a values file) */}}
          {{- if gt .Values.replicas 1.0 }}
          args: [--elect-leader]
          {{- end }}
          env:
            - name: NOTEBOOK_CPU
              value: {{ .Values.notebook.cpu | quote }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
