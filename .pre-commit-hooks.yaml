# The hooks take every file, since a template or a deploy tool may read one of any name. valuesls skips the others.
- id: valuesls-check
  name: valuesls check
  description: Report the Helm values that a chart or Kubernetes will refuse or misread.
  entry: valuesls check
  language: golang
  require_serial: true

- id: valuesls-fix
  name: valuesls fix
  description: Apply the safe fixes to Helm values, and report what is left.
  entry: valuesls fix
  language: golang
  require_serial: true
