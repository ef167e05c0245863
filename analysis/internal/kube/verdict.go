package kube

import (
	"errors"
	"time"

	"github.com/valuesls/valuesls/analysis/internal/timelimit"
	"github.com/valuesls/valuesls/analysis/internal/values"
)

// Verdict is what a [Validator] says of an object.
type Verdict struct {
	// Violations holds, sorted by path, every reason that the API server would
	// refuse to create the object, drop a field of it, or accept an absurd quantity.
	Violations []values.Violation
	// NotJudged lists the kinds whose content was not judged in full. Only a List can have several.
	NotJudged []NotJudged
}

// NotJudged says why the objects of a kind may have more violations than were found.
type NotJudged struct {
	Kind  string // as "Widget (example.com/v1)"
	Cause Cause
}

// Cause is a reason for which an object is not judged.
type Cause string

// The causes.
const (
	// NoCRD is a custom resource whose CRD is not at hand.
	NoCRD Cause = "no-crd"
	// UnusableCRD is a custom resource whose CRD has no schema for its version, or one that does not compile.
	UnusableCRD Cause = "unusable-crd"
	// UnknownKind is a kind that no CRD can define, and whose rules are not built in, as in an alpha API.
	UnknownKind Cause = "unknown-kind"
	// LimitPassed is an object that would take too long to judge.
	LimitPassed Cause = "limit"
	// ValidatorFailed is an object on which Kubernetes' code panicked, as it may on input that a server would have stopped earlier.
	ValidatorFailed Cause = "validator-failed"

	judged Cause = ""
)

// maxTime bounds compiling one version of a CRD, and judging one object by it.
const maxTime = 10 * time.Second

// causeOf returns the cause for an error of Kubernetes' code, run under a time limit or not.
func causeOf(err error) Cause {
	switch {
	case err == nil:
		return judged
	case errors.Is(err, timelimit.ErrPassed):
		return LimitPassed
	}
	return ValidatorFailed
}
