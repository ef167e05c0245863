apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec:
      containers:
        - name: web
          image: example.com/web:1
          args:
            - --workers={{ .Values.workers }}
            - --log-level={{ .Values.logLevel }}
          env:
            - name: BANNER
              value: {{ .Values.banner | quote }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
