package remote

import (
	"errors"
	"testing"
)

func TestPlainErrorRedactsQuotedAddresses(t *testing.T) {
	quoted := errors.New(`GET "https://me:pw@x.example/web.tgz?sig=abc": unexpected answer`)
	const want = `GET "https://x.example/web.tgz": unexpected answer`
	if got := newCache(t).plainError(t.Context(), quoted).Error(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
