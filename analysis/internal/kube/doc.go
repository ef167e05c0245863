// Package kube says, offline, what an API server would make of an object.
//
// An object is judged in two steps, as the server does it. First it is checked
// against the shape of its kind, which finds wrong types, bad quantities and
// unknown fields. Then Kubernetes' own code defaults and validates it, and the
// errors of that code are turned into violations at paths of the manifest.
//
// The entry points:
//   - kube.go has the [Validator], which picks the rules for an object's kind.
//   - verdict.go has its answer, with the causes for which an object is not judged.
//   - warm.go builds its tables ahead of the first object.
//   - served.go refuses the kinds that the server does not have.
//   - describe.go documents a field, for hover and completion, and constraint.go says what the server demands of it.
//   - decode.go parses a manifest, and kind.go tells kinds apart.
//   - scan.go finds the CRDs in a YAML stream, and crd.go compiles one on first use. stored.go keeps its schemas in the disk cache.
//   - definitions.go picks the CRD for a kind. linked.go makes one from Go types and catalog.go
//     from a JSON Schema, and origin.go says how far each is believed.
//
// What differs between servers:
//   - versions.go judges a built-in kind as one version does, or as all do.
//   - fields.go takes out the fields that a version lacks, and gates.go sets its feature gates.
//   - apply.go adds what only server-side apply refuses.
//
// The first step:
//   - shape.go defines a shape. shape_builtin.go derives it from a
//     Go type, and shape_crd.go from the schema of a CRD.
//   - typecheck.go checks a value against a shape, and quantity.go checks quantities.
//
// The second step:
//   - builtin.go validates built-in kinds, with strategy.go and webhook.go.
//   - custom.go validates custom resources, and metadata.go the metadata of any kind.
//   - locate.go finds the path that an error is about, classify.go picks the kind
//     of violation, and messages.go rewords the error for users.
//   - merge.go reduces the violations to one for each mistake.
//
// An update of an installed object:
//   - update.go has the entry point, and narrow.go finds the changed fields that are to blame for an error.
//   - update_builtin.go works out the stored object, and patch.go what a request makes of it.
//   - update_strategy.go validates that, with update_service.go. update_custom.go runs the transition rules of a CRD.
package kube
