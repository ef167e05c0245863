replicas: "3"

notebook:
  cpu: "0.5"

model:
  limits:
    cpu: 4
    memory: 8Gi
