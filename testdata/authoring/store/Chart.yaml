apiVersion: v2
name: store
version: 1.0.0
dependencies:
  - name: database
    alias: db
    version: 1.0.0
    condition: db.enabled,withDatabase
    import-values:
      - child: service
        parent: dbService
