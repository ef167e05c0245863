global:
  pullPolicy: IfNotPresent
# How many pods to run, unless the autoscaler decides.
replicas: 1
autoscaling:
  enabled: false
  max: 3
# The pull policy, if it is not the global one.
pullPolicy: ""
port: 8080
serviceType: ClusterIP
serviceAccount: ""
workers: 2
resources:
  limits:
    memory: 64Mi
probe:
  enabled: true
  periodSeconds: 10
  tcpSocket: {port: 8080}
tolerations: []
extraEnv: []
labels: {}
annotations: {}
persistence:
  enabled: false
  existingClaim: ""
  size: 1Gi
backup:
  keep: 3
adminPassword: &password hunter2-admin
greeting: *password
login: hunter2-login
database: postgres://depot:hunter2-url@db/depot
args: [--token=hunter2-flag]
variable: {name: API_TOKEN, value: hunter2-variable}
store:
  enabled: false
