package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// An httpSession makes the requests of one download. It adds a repository's password and
// certificate to each request as it leaves, so no redirect can carry them elsewhere.
type httpSession struct {
	user                     *url.Userinfo
	trusted                  map[string]bool // by hostOf
	authenticated, anonymous *http.Transport // for trusted hosts, and for all others
}

func newHTTPSession(base *url.URL, repo repository) (*httpSession, error) {
	s := &httpSession{user: base.User, trusted: map[string]bool{}, authenticated: newTransport(), anonymous: newTransport()}
	s.trust(base)
	// Credentials in the chart's own URL win over the repository's username, and that over its URL.
	if stored, err := url.Parse(repo.URL); s.user == nil && err == nil {
		s.user = stored.User
	}
	if base.User == nil && repo.Username != "" {
		s.user = url.UserPassword(repo.Username, repo.Password)
	}
	config := &tls.Config{InsecureSkipVerify: repo.SkipTLSVerify}
	if repo.CAFile != "" {
		pem, err := os.ReadFile(repo.CAFile)
		if err != nil {
			return nil, fmt.Errorf("the repository's CA file cannot be read: %w", err)
		}
		if config.RootCAs, err = x509.SystemCertPool(); err != nil {
			config.RootCAs = x509.NewCertPool()
		}
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate", repo.CAFile)
		}
		s.anonymous.TLSClientConfig = &tls.Config{RootCAs: config.RootCAs}
	}
	if repo.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(repo.CertFile, repo.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the repository's client certificate cannot be read: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	s.authenticated.TLSClientConfig = config
	return s, nil
}

func newTransport() *http.Transport { return http.DefaultTransport.(*http.Transport).Clone() }

// trust lets the host of u have the credentials.
func (s *httpSession) trust(u *url.URL) { s.trusted[hostOf(u)] = true }

func (s *httpSession) close() {
	s.authenticated.CloseIdleConnections()
	s.anonymous.CloseIdleConnections()
}

func (s *httpSession) RoundTrip(req *http.Request) (*http.Response, error) {
	if !s.trusted[hostOf(req.URL)] {
		return s.anonymous.RoundTrip(req)
	}
	if s.user != nil {
		password, _ := s.user.Password()
		req = req.Clone(req.Context())
		req.SetBasicAuth(s.user.Username(), password)
	}
	return s.authenticated.RoundTrip(req)
}

func (s *httpSession) get(ctx context.Context, u *url.URL, limit int64, header http.Header) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "valuesls")
	maps.Copy(req.Header, header)
	resp, err := newClient(ctx, s, limit).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	status := fmt.Sprintf("%s answered %d %s", redact(resp.Request.URL.String()), resp.StatusCode, http.StatusText(resp.StatusCode))
	switch resp.StatusCode {
	case http.StatusOK:
		return io.ReadAll(resp.Body)
	case http.StatusNotFound:
		return nil, notFoundError(status)
	case http.StatusUnauthorized, http.StatusForbidden:
		if s.user != nil && s.trusted[hostOf(resp.Request.URL)] {
			return nil, fmt.Errorf("%s: it refused your credentials", status)
		}
		return nil, fmt.Errorf("%s: it needs credentials, which a repository takes from helm repo add --username", status)
	}
	return nil, errors.New(status)
}

type notFoundError string

func (e notFoundError) Error() string { return string(e) }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func isHTTP(u *url.URL) bool { return u.Scheme == "http" || u.Scheme == "https" }

// hostOf returns the scheme, host and port that credentials are tied to.
func hostOf(u *url.URL) string {
	port := cmp.Or(u.Port(), defaultPorts[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// newClient returns a client that stops when ctx ends, and once it has received limit bytes in all.
func newClient(ctx context.Context, next http.RoundTripper, limit int64) *http.Client {
	return &http.Client{Transport: &limitedTransport{ctx: ctx, next: next, limit: limit}, CheckRedirect: checkRedirect}
}

func checkRedirect(req *http.Request, via []*http.Request) error {
	switch {
	case len(via) >= 10:
		return errors.New("the server redirects in a loop")
	case via[len(via)-1].URL.Scheme == "https" && req.URL.Scheme != "https":
		return errors.New("the server redirects from https to plain http")
	case hostOf(req.URL) == hostOf(via[0].URL):
		return nil
	case req.Method != http.MethodGet && req.Method != http.MethodHead:
		return errors.New("the server redirects a login to another host")
	}
	// net/http would pass these on to a subdomain or another port.
	req.Header.Del("Authorization")
	req.Header.Del("Referer")
	return nil
}

// limitedTransport is a transport with a deadline and a size limit. Helm's registry client takes neither.
type limitedTransport struct {
	ctx      context.Context
	next     http.RoundTripper
	limit    int64
	received atomic.Int64
}

func (t *limitedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := t.next.RoundTrip(req.WithContext(t.ctx))
	if err != nil {
		return nil, err
	}
	if resp.ContentLength > t.limit {
		_ = resp.Body.Close()
		return nil, tooLargeError(t.limit)
	}
	resp.Body = limitedBody{resp.Body, t}
	return resp, nil
}

type limitedBody struct {
	io.ReadCloser
	transport *limitedTransport
}

func (b limitedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.transport.received.Add(int64(n)) > b.transport.limit {
		return 0, tooLargeError(b.transport.limit)
	}
	return n, err
}

type tooLargeError int64

func (e tooLargeError) Error() string {
	return fmt.Sprintf("the download is larger than the limit of %g MiB", float64(e)/(1<<20))
}

var urlInText = lazyregexp.New(`\w+://[^\s"]+`)

// plainError returns the cause of a failed download, free of the addresses, often signed, that libraries quote.
func (c *Cache) plainError(ctx context.Context, err error) error {
	return plainErrorWithin(ctx, c.limits.time, err)
}

func plainErrorWithin(ctx context.Context, limit time.Duration, err error) error {
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err
	}
	tooLarge, isTooLarge := errors.AsType[tooLargeError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ctx.Err() != nil:
		return fmt.Errorf("it did not finish within %g seconds", limit.Seconds())
	case isTooLarge:
		return tooLarge
	case isLookup:
		return fmt.Errorf("the host %s was not found", lookup.Name)
	case isNetwork && network.Op == "dial":
		return fmt.Errorf("%s cannot be reached (%w)", network.Addr, network.Err)
	case isNetwork && network.Op == "read", errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return errors.New("the connection was cut before the download was complete")
	}
	return errors.New(urlInText.ReplaceAllStringFunc(err.Error(), redact))
}
