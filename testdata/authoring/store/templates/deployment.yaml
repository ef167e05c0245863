apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: store}
  template:
    metadata:
      labels: {app: store}
    spec:
      containers:
        - name: store
          image: {{ include "store.image" (dict "image" .Values.image) }}
          args:
            - --log-level={{ dig "logLevel" "info" .Values.AsMap }}
            - --region={{ .Values.global.region }}
            - --database={{ .Values.dbService.port }}/{{ index .Values "db" "size" }}
            - {{ tpl .Values.banner . | quote }}
          ports:
            {{- range $name, $port := .Values.ports }}
            - {name: {{ $name }}, containerPort: {{ $port.number }}}
            {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
        - name: proxy
          image: {{ include "store.image" (dict "image" .Values.sidecar) }}
