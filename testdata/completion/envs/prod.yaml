tuneBeta: 2
podAnnotations:
  example.com/own: a
