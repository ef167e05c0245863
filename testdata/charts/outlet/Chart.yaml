apiVersion: v2
name: outlet
description: The chart of the property tests. Its templates reach values in as many ways as they can.
version: 1.0.0
dependencies:
  - {name: queue, version: 1.0.0}
