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
	"regexp"
	"strings"
	"sync/atomic"
)

// web makes the requests of one download. It adds a repository's password and
// certificate to each request as it leaves, so no redirect can carry them elsewhere.
type web struct {
	user           *url.Userinfo
	trusted        map[string]bool // by hostOf
	own, anonymous *http.Transport
}

func newWeb(base *url.URL, repo repository) (*web, error) {
	w := &web{user: base.User, trusted: map[string]bool{}, own: newTransport(), anonymous: newTransport()}
	w.trust(base)
	if stored, err := url.Parse(repo.URL); w.user == nil && err == nil {
		w.user = stored.User
	}
	if base.User == nil && repo.Username != "" {
		w.user = url.UserPassword(repo.Username, repo.Password)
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
		w.anonymous.TLSClientConfig = &tls.Config{RootCAs: config.RootCAs}
	}
	if repo.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(repo.CertFile, repo.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the repository's client certificate cannot be read: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	w.own.TLSClientConfig = config
	return w, nil
}

func newTransport() *http.Transport { return http.DefaultTransport.(*http.Transport).Clone() }

// trust lets the host of u have the credentials.
func (w *web) trust(u *url.URL) { w.trusted[hostOf(u)] = true }

func (w *web) close() {
	w.own.CloseIdleConnections()
	w.anonymous.CloseIdleConnections()
}

func (w *web) RoundTrip(req *http.Request) (*http.Response, error) {
	if !w.trusted[hostOf(req.URL)] {
		return w.anonymous.RoundTrip(req)
	}
	if w.user != nil {
		password, _ := w.user.Password()
		req = req.Clone(req.Context())
		req.SetBasicAuth(w.user.Username(), password)
	}
	return w.own.RoundTrip(req)
}

func (w *web) get(ctx context.Context, u *url.URL, limit int64, header http.Header) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "valuesls")
	maps.Copy(req.Header, header)
	resp, err := newClient(ctx, w, limit).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	status := fmt.Sprintf("%s answered %d %s", redact(resp.Request.URL.String()), resp.StatusCode, http.StatusText(resp.StatusCode))
	switch resp.StatusCode {
	case http.StatusOK:
		return io.ReadAll(resp.Body)
	case http.StatusUnauthorized, http.StatusForbidden:
		if w.user != nil && w.trusted[hostOf(resp.Request.URL)] {
			return nil, fmt.Errorf("%s: it refused your credentials", status)
		}
		return nil, fmt.Errorf("%s: it needs credentials, which a repository takes from helm repo add --username", status)
	}
	return nil, errors.New(status)
}

// hostOf returns the scheme, host and port that credentials are tied to.
func hostOf(u *url.URL) string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return u.Scheme + "://" + net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// newClient returns a client that stops when ctx ends, and once it has received limit bytes in all.
func newClient(ctx context.Context, next http.RoundTripper, limit int64) *http.Client {
	return &http.Client{Transport: &bounded{ctx: ctx, next: next, limit: limit}, CheckRedirect: checkRedirect}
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

// bounded is a transport with a deadline and a budget. Helm's registry client takes neither.
type bounded struct {
	ctx      context.Context
	next     http.RoundTripper
	limit    int64
	received atomic.Int64
}

func (b *bounded) RoundTrip(req *http.Request) (*http.Response, error) {
	resp, err := b.next.RoundTrip(req.WithContext(b.ctx))
	if err != nil {
		return nil, err
	}
	if resp.ContentLength > b.limit {
		_ = resp.Body.Close()
		return nil, tooLargeError(b.limit)
	}
	resp.Body = boundedBody{resp.Body, b}
	return resp, nil
}

type boundedBody struct {
	io.ReadCloser
	budget *bounded
}

func (b boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.budget.received.Add(int64(n)) > b.budget.limit {
		return 0, tooLargeError(b.budget.limit)
	}
	return n, err
}

type tooLargeError int64

func (e tooLargeError) Error() string {
	return fmt.Sprintf("the download is larger than the limit of %g MiB", float64(e)/(1<<20))
}

var urlInText = regexp.MustCompile(`\w+://[^\s"]+`)

// plain returns the cause of a failed download, free of the addresses, often signed, that libraries quote.
func (c *Cache) plain(ctx context.Context, err error) error {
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
		return fmt.Errorf("it did not finish within %g seconds", c.limits.time.Seconds())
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
