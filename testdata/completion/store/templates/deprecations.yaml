{{- if .Values.adminUser }}{{ fail "adminUser is gone" }}{{ end }}
