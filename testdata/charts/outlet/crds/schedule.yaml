apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: schedules.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Schedule, plural: schedules}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                tier: {type: string, enum: [Gold, Silver]}
                plan: {type: string, enum: [Gold, Silver]}
                keep: {type: integer, minimum: 1}
                target: {type: string, pattern: "^s3://"}
                hosts: {type: array, items: {type: string}, x-kubernetes-list-type: set}
