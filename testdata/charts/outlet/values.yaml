global: {tier: Gold}
replicas: 1
image: {repository: outlet, tag: "1", pullPolicy: Always}
args: []
env: []
extraEnv: {}
annotations: {}
resources: {}
probe: {}
volumes: []
service: {type: ClusterIP, port: 80, name: web}
ingress: {enabled: false, host: "", paths: [/]}
autoscaling: {enabled: false, min: 1, max: 3}
workers: 1
debug: false
banner: ""
settings: {}
store: {engine: postgres, url: "", size: 1}
licence: ""
rules: "{}"
lookupKey: north
regions: {north: 80}
portText: "{{ .Values.KEY }}"
adminPort: 9000
schedule: {}
plan: Gold
extraObjects: []

# These reach a Secret.
auth: {user: app, password: ""}
dsn: ""
webhook: ""
seed: ""
pepper: ""
smtp: {login: ""}
vault: {}
