apiVersion: apps/v1
kind: Deployment
metadata:
  name: depot
  {{- with .Values.labels }}
  labels: {{- toYaml . | nindent 4 }}
  {{- end }}
  annotations:
    {{- range $name, $value := .Values.annotations }}
    {{ $name }}: {{ $value | quote }}
    {{- end }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  selector:
    matchLabels: {app: depot}
  template:
    metadata:
      labels: {app: depot}
    spec:
      serviceAccountName: {{ tpl (.Values.serviceAccount | default "default") . }}
      {{- with .Values.tolerations }}
      tolerations: {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: depot
          image: depot:1
          imagePullPolicy: {{ .Values.pullPolicy | default .Values.global.pullPolicy }}
          args: {{ toJson .Values.args }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          {{- if .Values.probe.enabled }}
          livenessProbe: {{- omit .Values.probe "enabled" | toYaml | nindent 12 }}
          {{- end }}
          env:
            - {name: WORKERS, value: {{ .Values.workers | toString | quote }}}
            - {name: GREETING, value: {{ quote .Values.greeting }}}
            - {name: DATABASE, value: {{ quote .Values.database }}}
            - {{ toJson .Values.variable }}
            {{- with .Values.extraEnv }}
            {{- tpl (toYaml .) $ | nindent 12 }}
            {{- end }}
