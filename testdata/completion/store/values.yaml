# Deprecated: use logLevel.
debug: false
# Replaces the deprecated debug.
logLevel: info
engine: ""
flavor: ""
preset: small
profile: ""
profiles:
  batch: {threads: 1}
  online: {threads: 8}
features: []
tier: ""
tuneAlpha: 1
tuneBeta: 1
tuneGamma: 1
tuneOmega: 1
auth:
  password: hunter2
  type: Opaque
backup:
  enabled: false
  bucket: ""
podAnnotations: {}
tolerations: []
env: []
updateStrategy: {}
accessModes: [ReadWriteOnce]
cache: {}
extraObjects: []
queue:
  enabled: true
