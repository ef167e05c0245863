package completion

import "testing"

func TestSaysDeprecated(t *testing.T) {
	for doc, want := range map[string]bool{
		"DEPRECATED - use other":                            true,
		"DEPRECATED Enable the old port":                    true,
		"The old port (deprecated)":                         true,
		"The old port. Deprecated: use ports.":              true,
		"**Deprecated**, and ignored":                       true,
		"Deprecated in favor of ports":                      true,
		"The old port. This field is deprecated.":           true,
		"`port` is deprecated, so use ports":                true,
		"Replaces the deprecated port":                      false,
		"Deprecated APIs to warn of":                        false,
		"One of a and b. Note that b is deprecated.":        false,
		"Creates a policy, which Kubernetes has deprecated": false,
	} {
		if got := saysDeprecated("port", doc); got != want {
			t.Errorf("%q: got %v", doc, got)
		}
	}
}
