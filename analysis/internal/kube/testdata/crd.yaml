apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: caches.example.com
spec:
  group: example.com
  names: {kind: Cache, plural: caches}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            status:
              type: object
              properties:
                ready: {type: boolean}
            spec:
              type: object
              required: [engine, minReplicas]
              x-kubernetes-validations:
                - rule: "!has(self.maxReplicas) || self.minReplicas <= self.maxReplicas"
                  message: minReplicas must not exceed maxReplicas
              properties:
                engine:
                  description: |-
                    The program that holds the data.

                    type: not a keyword here
                  type: string
                  enum: [redis, memcached]
                description:
                  description: Free text,
                    on two lines.
                  type: string
                  maxLength: 40
                minReplicas: {type: integer, format: int32, minimum: 1, default: 1}
                maxReplicas: {type: integer, maximum: 9}
                ratio: {type: number}
                ttl: {type: string, pattern: '^([0-9]+[hms])+$'}
                tier: {type: string, pattern: '^(hot|cold)$'}
                since: {type: string, format: date-time}
                port: {x-kubernetes-int-or-string: true}
                note: {type: string, nullable: true}
                owner:
                  type: string
                  maxLength: 64
                  x-kubernetes-validations:
                    - {rule: "self != 'root'", message: must be an ordinary user}
                    - {rule: "!isQuantity(self) || quantity(self).isGreaterThan(quantity('1'))"}
                resources:
                  type: object
                  properties:
                    limits:
                      description: The most that the cache may use.
                      type: object
                      additionalProperties:
                        anyOf: [{type: integer}, {type: string}]
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                labels: {type: object, additionalProperties: {type: string, minLength: 1}}
                zones: {type: array, maxItems: 3, items: {type: string}, x-kubernetes-list-type: set}
                users:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string}
                      admin: {type: boolean}
                store:
                  type: object
                  oneOf: [{required: [disk]}, {required: [bucket]}]
                  properties:
                    disk: {type: string}
                    bucket: {type: string}
                config:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties:
                    known: {type: object, properties: {size: {type: integer}}}
                template:
                  type: object
                  x-kubernetes-embedded-resource: true
                  x-kubernetes-preserve-unknown-fields: true
