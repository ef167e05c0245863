{{- define "outlet.plan" }}{{ get .Values "plan" }}{{ end }}
{{- define "outlet.secretKind" }}Secret{{ end }}
