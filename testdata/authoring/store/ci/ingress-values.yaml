ingress:
  enabled: true
  hosts:
    - {host: ci.example.com, path: /ci}
