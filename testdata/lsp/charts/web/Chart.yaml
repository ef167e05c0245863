apiVersion: v2
name: web
version: 1.0.0
dependencies:
  - name: cache
    version: 2.0.0
