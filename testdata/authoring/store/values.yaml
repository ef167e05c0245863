# -- How many pods serve requests.
replicas: 1

## @param image.repository Where the image is kept.
## @param image.tag The version of the image.
image:
  repository: example.com/store
  tag: v1

sidecar:
  repository: example.com/proxy
  tag: v2

auth:
  # auth.password -- The password of the administrator.
  password: changeme
  user: admin

ingress:
  enabled: false
  hosts:
    - host: a.example.com
      path: /
    - host: b.example.com
      path: /b

ports:
  web:
    number: 80
  admin:
    number: 81

resources:
  limits:
    cpu: 1

greeting: hello
banner: "greeting: {{ .Values.greeting }}"
withDatabase: true

global:
  region: north

db:
  size: 2
