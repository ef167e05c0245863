apiVersion: v2
name: store
version: 1.0.0
dependencies:
  - {name: queue, version: 1.0.0, condition: queue.enabled}
