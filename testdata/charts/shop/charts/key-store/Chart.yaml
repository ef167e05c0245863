apiVersion: v2
name: key-store
version: 1.0.0
