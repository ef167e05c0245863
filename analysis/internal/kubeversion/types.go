package kubeversion

import (
	"strconv"
	"strings"
)

var (
	enums    = table("enums", 1, parseEnum)
	required = table("required", 1, func(columns []string) []string { return columns })
)

// Enum holds the constants of a string type in the newest version.
type Enum struct {
	Values []string
	Closed bool // a field takes no other value
	// Since holds the version that added a value, if some supported version has the type without it.
	Since map[string]Minor
}

func parseEnum(columns []string) Enum {
	enum := Enum{Closed: columns[0] == "closed"}
	for _, column := range columns[1:] {
		value, version, _ := strings.Cut(column, "@")
		enum.Values = append(enum.Values, value)
		if minor, err := strconv.Atoi(version); err == nil {
			if enum.Since == nil {
				enum.Since = map[string]Minor{}
			}
			enum.Since[value] = Minor(minor)
		}
	}
	return enum
}

// EnumOf returns the constants of a type such as "core.v1.PullPolicy". The caller must not change them.
func EnumOf(goType string) Enum { return enums()[goType] }

// RequiredFields lists the fields that a type such as "core.v1.EnvVar" must have. The caller must not change them.
func RequiredFields(goType string) []string { return required()[goType] }
