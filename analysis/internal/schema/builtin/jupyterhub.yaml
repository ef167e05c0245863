# The chart passes these settings to JupyterHub's spawner, whose traits are
# stricter than the chart's schema: Float for cpu, ByteSpecification for memory.
title: JupyterHub's spawner
$defs:
  cpu:
    type: [number, "null"]
  memory:
    type: [number, string, "null"]
    x-quantity:
      bytes: true
      suffixes: {K: 1024, M: 1048576, G: 1073741824, T: 1099511627776}
  traits:
    properties:
      cpu_guarantee: {$ref: "#/$defs/cpu"}
      cpu_limit: {$ref: "#/$defs/cpu"}
      mem_guarantee: {$ref: "#/$defs/memory"}
      mem_limit: {$ref: "#/$defs/memory"}
  overriding:
    properties:
      kubespawner_override: {$ref: "#/$defs/traits"}
  profiles:
    items:
      $ref: "#/$defs/overriding"
      properties:
        profile_options:
          additionalProperties:
            properties:
              choices:
                additionalProperties: {$ref: "#/$defs/overriding"}
properties:
  hub:
    properties:
      config:
        properties:
          Spawner: {$ref: "#/$defs/traits"}
          KubeSpawner:
            $ref: "#/$defs/traits"
            properties:
              profile_list: {$ref: "#/$defs/profiles"}
  singleuser:
    properties:
      cpu:
        properties:
          guarantee: {$ref: "#/$defs/cpu"}
          limit: {$ref: "#/$defs/cpu"}
      memory:
        properties:
          guarantee: {$ref: "#/$defs/memory"}
          limit: {$ref: "#/$defs/memory"}
      profileList: {$ref: "#/$defs/profiles"}
