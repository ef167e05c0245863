tuneGamma: 3
tolerations:
  - {key: a, efect: NoSchedule}
