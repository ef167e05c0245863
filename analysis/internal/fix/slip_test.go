package fix

import "testing"

func TestSlipOf(t *testing.T) {
	for name, meant := range map[string]string{
		"shared-flies": "shared-files", "app-confg": "app-config", "geren": "green", "/srv/confg": "/srv/conf", "a-colections-b": "a-collections-b",
	} {
		if got := SlipOf(name, []string{"other", meant}); got != meant {
			t.Errorf("%s: got %q, want %s", name, got, meant)
		}
	}
	for name, other := range map[string]string{
		"worker-1": "worker-2", "worker": "worker2", "zone-a": "zone-b", "app-logins": "app-login", "db-read": "db-lead", "green": "green", "": "a",
		"shared-flies-a": "shared-files-b",
	} {
		if got := SlipOf(name, []string{other}); got != "" {
			t.Errorf("%s is taken for %s", name, got)
		}
	}
}
