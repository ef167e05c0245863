replicas: 2
logLevel: warn
