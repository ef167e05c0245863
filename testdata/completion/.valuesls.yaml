kubeVersion: "1.34"
releases:
  - {name: dev, chart: ./store, values: [envs/dev.yaml]}
  - {name: stage, chart: ./store, values: [envs/stage.yaml]}
  - {name: prod, chart: ./store, values: [envs/prod.yaml]}
