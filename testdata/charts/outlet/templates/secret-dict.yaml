{{- $data := dict "dsn" .Values.dsn "webhook" .Values.webhook }}
{{ dict "apiVersion" "v1" "kind" "Secret" "metadata" (dict "name" "built") "stringData" $data | toYaml }}
