apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: disks.example.com
spec:
  group: example.com
  names: {kind: Disk, plural: disks}
  scope: Namespaced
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
              x-kubernetes-validations:
                - {rule: "!has(oldSelf.key) || has(self.key)", message: key is required once set}
              properties:
                key: {type: string}
                note: {type: string}
                zone:
                  type: string
                  maxLength: 20
                  default: north
                  x-kubernetes-validations: [{rule: self == oldSelf, message: zone is immutable}]
                size:
                  type: integer
                  x-kubernetes-validations: [{rule: self >= oldSelf}, {rule: self < 100}]
                source:
                  type: object
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  properties:
                    image: {type: string, maxLength: 20}
                    format: {type: string, maxLength: 20, default: raw}
