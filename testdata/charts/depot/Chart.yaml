apiVersion: v2
name: depot
version: 1.0.0
dependencies:
  - {name: cache, alias: store, version: 1.0.0, condition: store.enabled}
