tuneGamma: 2
tuneGama: 2
podAnnotations:
  example.com/team: a
