apiVersion: v1
kind: ConfigMap
metadata:
  name: store
data:
  level: {{ ternary "debug" .Values.logLevel .Values.debug }}
  tuning: "{{ .Values.tuneAlpha }} {{ .Values.tuneBeta }} {{ .Values.tuneGamma }} {{ .Values.tuneOmega }}"
  fast: {{ eq (lower .Values.engine) "rocks" | quote }}
  durable: {{ ne (.Values.engine | default "bolt") "memory" | quote }}
  spicy: {{ eq (include "store.flavor" . | lower) "spicy" | quote }}
  paid: {{ has .Values.tier (list "gold" "silver") | quote }}
  search: {{ has "search" .Values.features | quote }}
  profile: {{ index .Values.profiles .Values.profile | toJson | quote }}
  {{- if .Values.backup.enabled }}
  bucket: {{ required "name a bucket" .Values.backup.bucket }}
  {{- end }}
