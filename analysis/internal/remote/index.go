package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// An entry is one version of a chart in a repository's index.
type entry struct {
	Version string   `json:"version"`
	Digest  string   `json:"digest"`
	URLs    []string `json:"urls"`
}

// heapSize estimates the bytes of memory that entries take.
func heapSize(entries []entry) int {
	const stringHeader, entryHeader = 16, 56
	size := cap(entries) * entryHeader
	for _, e := range entries {
		size += len(e.Version) + len(e.Digest)
		for _, address := range e.URLs {
			size += stringHeader + len(address)
		}
	}
	return size
}

var sha256Hex = lazyregexp.New(`^[0-9a-f]{64}$`)

// digest returns the archive's SHA-256 in hex, or "" if the index gives none.
func (e entry) digest() string {
	if digest := strings.TrimPrefix(strings.ToLower(e.Digest), "sha256:"); sha256Hex.MatchString(digest) {
		return digest
	}
	return ""
}

// entriesOf returns the versions of one chart in an index.
func entriesOf(index []byte, name string) ([]entry, error) {
	// Indexes run to tens of megabytes, which take seconds and gigabytes to parse whole.
	var entries []entry
	if block := blockOf(index, name); block != nil && yaml.Unmarshal(block, &entries) == nil && len(entries) > 0 {
		return entries, nil
	}
	var file struct {
		Entries map[string][]entry `json:"entries"`
	}
	parsed := json.Unmarshal(index, &file) == nil || yaml.Unmarshal(index, &file) == nil
	if !parsed || file.Entries == nil {
		return nil, errors.New("the address is not a chart repository: its index.yaml lists no charts")
	}
	if len(file.Entries[name]) == 0 {
		return nil, fmt.Errorf("the repository has no chart named %q", name)
	}
	return file.Entries[name], nil
}

// blockOf returns the lines under a chart's key in an index laid out as Helm writes it, or nil:
//
//	entries:
//	  redis:
//	  - version: 1.0.0
func blockOf(index []byte, name string) []byte {
	_, rest, ok := bytes.Cut(index, []byte("\n  "+name+":\n"))
	if !ok {
		return nil
	}
	size := 0
	for line := range bytes.Lines(rest) {
		text := bytes.TrimSpace(line)
		inside := bytes.HasPrefix(line, []byte("   ")) || bytes.HasPrefix(line, []byte("  -"))
		if !inside && len(text) > 0 && text[0] != '#' {
			break
		}
		size += len(line)
	}
	return rest[:size]
}

func bestEntry(entries []entry, want string) (entry, error) {
	versions := make([]string, len(entries))
	for i, e := range entries {
		versions[i] = e.Version
	}
	version, ok := bestVersion(versions, want)
	if !ok {
		return entry{}, noVersionError(versions, want)
	}
	return entries[slices.Index(versions, version)], nil
}

// fromRepository downloads a chart from an HTTP repository or from its own URL.
func (c *Cache) fromRepository(ctx context.Context, o origin) (version string, archive []byte, err error) {
	session, err := newHTTPSession(o.url, o.repo)
	if err != nil {
		return "", nil, err
	}
	defer session.close()
	// Some servers label a .tgz as gzip-encoded; unpacked in transit, it would fail its digest.
	unencoded := http.Header{"Accept-Encoding": {"identity"}}
	if o.name == "" {
		archive, err = session.get(ctx, o.url, c.limits.chart, unencoded)
		return unversioned, archive, err
	}
	e, err := c.lookUp(ctx, session, o)
	if err != nil {
		return "", nil, err
	}
	u, err := archiveURL(o.url, e)
	if err != nil {
		return "", nil, err
	}
	if u.Scheme == "oci" {
		// The index's digest is the archive's in some repositories and the manifest's in others; the registry's own is checked.
		inRegistry := origin{url: u, version: e.Version}
		inRegistry.joinRegistryPath()
		_, archive, err = c.fromRegistry(ctx, inRegistry)
		return e.Version, archive, err
	}
	if o.repo.PassCredentialsAll {
		session.trust(u)
	}
	if archive, err = session.get(ctx, u, c.limits.chart, unencoded); err != nil {
		return "", nil, err
	}
	if digest := e.digest(); digest != "" && digest != digestOf(archive) {
		return "", nil, errors.New("the archive does not match the digest in the repository's index")
	}
	return e.Version, archive, nil
}

// lookUp finds the wanted version in the repository's index.
func (c *Cache) lookUp(ctx context.Context, session *httpSession, o origin) (entry, error) {
	find := func(index []byte) (entry, error) {
		entries, err := entriesOf(index, o.name)
		if err != nil {
			return entry{}, err
		}
		return bestEntry(entries, o.version)
	}
	u := o.url.JoinPath("index.yaml")
	if index := c.recent.get(u.String()); index != nil && isExact(o.version) {
		if e, err := find(index); err == nil {
			return e, nil
		}
	}
	index, err := session.get(ctx, u, c.limits.index, nil)
	if err != nil {
		return entry{}, err
	}
	c.recent.put(u.String(), index)
	return find(index)
}

func archiveURL(repo *url.URL, e entry) (*url.URL, error) {
	if len(e.URLs) == 0 {
		return nil, errors.New("the repository's index gives no address for it")
	}
	u, err := url.Parse(e.URLs[0])
	if err == nil && !u.IsAbs() {
		u = repo.JoinPath("/").ResolveReference(u)
		if u.RawQuery == "" && hostOf(u) == hostOf(repo) {
			u.RawQuery = repo.RawQuery // a signed address, as blob stores use
		}
	}
	if err != nil || u.Host == "" || !isChartScheme(u) {
		return nil, errors.New("the repository's index gives an address that is not http, https or oci")
	}
	return u, nil
}

// recentIndex holds the last index for a moment, as charts tend to come from one repository in a row.
type recentIndex struct {
	mu    sync.Mutex
	url   string
	index []byte
}

func (r *recentIndex) get(url string) []byte {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.url != url {
		return nil
	}
	return r.index
}

func (r *recentIndex) put(url string, index []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.url, r.index = url, index
	if index != nil {
		time.AfterFunc(30*time.Second, func() { r.put("", nil) })
	}
}
