package finding

import (
	"fmt"
	"slices"
)

// Severity says what will happen to a release.
type Severity int

// The severities, numbered as in LSP.
const (
	Error       Severity = iota + 1 // it will be refused
	Warning                         // it installs, but not as written
	Information                     // it works by luck, or went unchecked
	Hint                            // style
)

var severityNames = []string{"error", "warning", "information", "hint"}

// String returns the name that settings and reports use.
func (s Severity) String() string {
	if s < Error || s > Hint {
		return fmt.Sprintf("severity %d", int(s))
	}
	return severityNames[s-Error]
}

// ParseSeverity returns the severity of a name, or zero.
func ParseSeverity(name string) Severity { return Error + Severity(slices.Index(severityNames, name)) }
