package server

import (
	"testing"

	"go.lsp.dev/uri"
)

func TestPathsOfURIs(t *testing.T) {
	for _, c := range []struct {
		platform  uri.Platform
		uri, want string
	}{
		{uri.PlatformPOSIX, "file:///my%20charts/caf%C3%A9/a+b%40c.yaml", "/my charts/café/a+b@c.yaml"},
		{uri.PlatformPOSIX, "file:///my charts/café/values.yaml", "/my charts/café/values.yaml"},
		{uri.PlatformPOSIX, "file:/a/100%25%23.yaml", "/a/100%#.yaml"},
		{uri.PlatformPOSIX, "file://localhost/a.yaml", "/a.yaml"},
		{uri.PlatformWindows, "file:///C:/My%20Charts/values.yaml", `c:\My Charts\values.yaml`},
		{uri.PlatformWindows, "file:///c%3A/My%20Charts/values.yaml", `c:\My Charts\values.yaml`},
		{uri.PlatformWindows, "file://host/share/values.yaml", `\\host\share\values.yaml`},
		{uri.PlatformPOSIX, "untitled:Untitled-1", ""},
		{uri.PlatformPOSIX, "git:/a/values.yaml?ref=HEAD", ""},
		{uri.PlatformPOSIX, "oci://host/chart", ""},
		{uri.PlatformPOSIX, "bitnami/redis", ""},
		{uri.PlatformPOSIX, "", ""},
	} {
		if got := filePath(uri.URI(c.uri), c.platform); got != c.want {
			t.Errorf("%q is %q, want %q", c.uri, got, c.want)
		}
	}
}
