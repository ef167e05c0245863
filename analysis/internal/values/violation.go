package values

// ViolationKind sorts the reasons for which a validator rejects a value.
type ViolationKind string

// The kinds of violation.
const (
	WrongType    ViolationKind = "type"
	BadQuantity  ViolationKind = "quantity"      // not a quantity, in the syntax that the field takes
	OddQuantity  ViolationKind = "odd-quantity"  // accepted, but absurd: half a byte, or a suffix alone
	NotAChoice   ViolationKind = "choice"        // outside an enumeration
	UnknownField ViolationKind = "unknown-field" // Path ends in the unknown key
	Missing      ViolationKind = "missing"       // Path ends in the missing key
	Conflict     ViolationKind = "conflict"      // rejected only together with another field
	Invalid      ViolationKind = "invalid"       // rejected for any other reason that lies in the value alone
	Unserved     ViolationKind = "unserved"      // a kind that the server lacks; Path is its apiVersion, and Detail speaks of the kind
	Gated        ViolationKind = "gated"         // a field that is dropped while its feature gate is off
	RepeatedItem ViolationKind = "repeated-item" // of a list, under server-side apply
	RepeatedKey  ViolationKind = "repeated-key"  // printed twice, under Kustomize
	Immutable    ViolationKind = "immutable"     // differs from the installed object, which only a new object may
	Shrunk       ViolationKind = "shrunk"        // less storage than the installed claim has
)

// Violation is one objection by a schema, a CRD or Kubernetes.
type Violation struct {
	Kind ViolationKind
	Path Path // within the validated document
	Got  any  // the value there, or nil

	Want    []Type   // WrongType: the types that would do
	Choices []any    // NotAChoice: the allowed values
	Fields  []string // UnknownField: the fields that do exist beside it
	NewIn   string   // UnknownField: the later version of Kubernetes that has the field, if any
	// Item is the type of the items of the list or map that is wanted, and
	// ItemFields their fields if they are objects.
	Item       Type
	ItemFields []string
	// Quantity reports that the field holds a resource quantity, and Bytes that it counts bytes.
	Quantity, Bytes bool

	// Detail finishes a sentence about the value, in the user's terms: "must be between 1 and 65535".
	// It repeats no string of the document, which may be a secret; only Got does.
	Detail string
	// Harmless reports that the document is accepted all the same: the field is dropped, or merely absurd.
	Harmless bool
	// RefusedSince is set on a harmless violation if the version of Kubernetes is unknown, and those from this one on
	// refuse the document. WorksBefore reports that an earlier one takes the value, rather than dropping it.
	RefusedSince string
	WorksBefore  bool
	// Unsure reports that the schema may be of another release than the cluster's CRD, which then may not object.
	Unsure bool
}
