# -- How many web pods run.
replicas: 1

image:
  # -- Where the web image comes from.
  repository: registry.example.com/demo
  # -- The image's tag. Empty means the chart's appVersion.
  tag: ""
  # -- When the node pulls the image again.
  pullPolicy: IfNotPresent

# -- Requests and limits of the web container.
resources: {}

notebook:
  # -- CPU cores that each notebook is guaranteed.
  cpu: 0.25

model:
  # -- The most that the model server may use.
  limits:
    cpu: "1"
    memory: 1Gi
