apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: {{ include "outlet.secretKind" . }}
    metadata: {name: listed}
    stringData:
      pepper: {{ toJson .Values.pepper }}
      smtp: |
        login = {{ .Values.smtp.login }}
