global:
  registry: ""

# -- How many pods run.
replicaCount: 1
workers: 1
mode: standalone

image:
  registry: registry.example.com
  # -- The image's tag.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

service:
  type: ClusterIP
  port: 80
  annotations: {}

ingress:
  enabled: false
  host: ""

strategy:
  type: RollingUpdate
  rollingUpdate:
    maxSurge: 1

env: []
labels: {}
nodeSelector: {}
podSecurityContext: {}
containerSecurityContext: {}
# -- Requests and limits of the container.
resources: {}
  # limits:
  #   memory: 128Mi
readinessProbe:
  httpGet:
    path: /ready
    port: http
  timeoutSeconds: 1
scriptMode: 0444

settings: {}
banner: ""
region: north
maxUploadBytes: 1024
sendUsage: true
password: ""
# debug: false

notebook:
  cpu: 0.25
  gpu: false

backup:
  limits:
    cpu: "1"

cache:
  enabled: true
