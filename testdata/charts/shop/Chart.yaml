apiVersion: v2
name: shop
description: The chart behind the examples in docs/rules.md. Its templates have the habits of real ones.
version: 1.0.0
appVersion: "2.4.1"
dependencies:
  - name: key-store
    alias: cache
    version: 1.0.0
    condition: cache.enabled
