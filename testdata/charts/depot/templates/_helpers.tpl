{{- define "depot.hasOwnClaim" -}}
{{- if and .Values.persistence.enabled (eq (len (toString (.Values.persistence.existingClaim | default ""))) 0) }}yes{{ end -}}
{{- end -}}
