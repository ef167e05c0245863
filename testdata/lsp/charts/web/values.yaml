# -- How many pods serve requests.
replicas: 1

# -- Processes in each pod.
workers: 2

# -- The least severe message to log.
logLevel: info

# -- Shown on the <b>front page</b>, like ![this](https://example.com/banner.png).
banner: welcome

# -- Requests and limits of the container.
resources: {}

# -- Extra annotations for the pods.
podAnnotations: {}
