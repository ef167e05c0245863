// Package remote downloads charts, schemas and Git revisions, and finds them again offline.
// No other package opens a connection.
//
// Registries are read with Helm's own client. Helm's repo and getter packages
// are not used: they link kubectl and kustomize, which every start of the
// program would pay for, and they take neither a context nor a size limit.
//
//   - cache.go has the [Cache]: its layout on disk, look-ups and downloads.
//   - ref.go resolves a [Ref] to an address, and picks a version.
//   - index.go downloads from an HTTP repository, and registry.go from an OCI registry.
//   - checkout.go keeps revisions of Git repositories, git.go downloads them, and pack.go unpacks them.
//   - catalog.go downloads the schemas of custom resources.
//   - list.go lists the downloaded charts, with the API groups of their CRDs.
//   - http.go makes the requests, within limits and with credentials kept to their host.
//   - helm.go reads Helm's list of repositories and the charts that Helm has downloaded.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v3/pkg/chart/loader"

	"github.com/valuesls/valuesls/internal/cachedir"
)

// limits bound one download.
type limits struct {
	time                 time.Duration
	index, chart, schema int64 // bytes
	// These are for a Git repository: the bytes received, and the bytes and files that they unpack to.
	pack            int64
	unpacked, files uint64
}

var defaultLimits = limits{
	time: 2 * time.Minute, index: 256 << 20, chart: 64 << 20, schema: 32 << 20,
	pack: 256 << 20, unpacked: 512 << 20, files: 200_000,
}

// Cache is the folder of downloads, together with what Helm has downloaded.
// It is safe for concurrent use, also by several processes.
//
//	v1/charts/<SHA-256 of the address>/<version>.tgz
//	v1/charts/<the same>/<version>.groups
//	v1/schemas/<SHA-256 of the URL>.json
//	v1/schemas/<SHA-256 of the URL>.absent
//	v1/git/<SHA-256 of the address and the revision>/
//	v1/git/<the same>.target
//	v1/stamp
type Cache struct {
	dir    string // empty if the user has no cache folder
	limits limits
	helm   helmCache
	recent recentIndex
}

// Open returns the cache in dir without touching it. An empty dir means
// $VALUESLS_CACHE, or else valuesls in the user's cache folder.
func Open(dir string) *Cache {
	dir = cmp.Or(dir, cachedir.Path())
	c := &Cache{limits: defaultLimits, helm: newHelmCache()}
	if abs, err := filepath.Abs(dir); dir != "" && err == nil {
		c.dir = filepath.Join(abs, "v1")
	}
	return c
}

// Chart returns the archive that best matches ref among those downloaded by us or by Helm.
func (c *Cache) Chart(ref Ref) (path string, ok bool) {
	o, err := resolve(ref)
	if err != nil {
		return "", false
	}
	ours := c.archives(o)
	if o.name == "" {
		o.version = unversioned
	}
	if path, ok := ours[o.version]; ok || o.name == "" {
		return path, ok
	}
	all := c.helm.archives(o)
	maps.Copy(all, ours)
	version, ok := bestVersion(slices.Sorted(maps.Keys(all)), o.version)
	return all[version], ok
}

// unversioned stands for the version of an archive that is named by its URL.
const unversioned = "chart"

// archives maps the versions that we hold to their files.
func (c *Cache) archives(o origin) map[string]string {
	if c.dir == "" {
		return nil
	}
	dir := filepath.Join(c.dir, chartFolder(o))
	entries, _ := os.ReadDir(dir)
	found := map[string]string{}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".tgz")
		if version, err := url.QueryUnescape(name); ok && err == nil {
			found[version] = filepath.Join(dir, entry.Name())
		}
	}
	return found
}

// Schema returns a downloaded JSON schema.
func (c *Cache) Schema(url string) ([]byte, bool) {
	if c.dir == "" {
		return nil, false
	}
	data, err := os.ReadFile(filepath.Join(c.dir, schemaFile(url)))
	return data, err == nil
}

// FetchChart downloads the best match for ref and returns its archive.
func (c *Cache) FetchChart(ctx context.Context, ref Ref) (path string, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.limits.time)
	defer cancel()
	if path, err = c.fetchChart(ctx, ref); err != nil {
		return "", fmt.Errorf("cannot download %s: %w", ref, c.plainError(ctx, err))
	}
	return path, nil
}

func (c *Cache) fetchChart(ctx context.Context, ref Ref) (string, error) {
	o, err := resolve(ref)
	if err != nil {
		return "", err
	}
	download := c.fromRepository
	if o.isRegistry() {
		download = c.fromRegistry
	}
	version, archive, err := download(ctx, o)
	if err != nil {
		return "", err
	}
	files, err := loader.LoadArchiveFiles(bytes.NewReader(archive))
	if err != nil {
		return "", errors.New("the download is not a usable chart archive: " + err.Error())
	}
	if !slices.ContainsFunc(files, func(f *loader.BufferedFile) bool { return f.Name == "Chart.yaml" }) {
		return "", errors.New("the archive holds no Chart.yaml")
	}
	// The repository chose the version: escaped, it cannot name another folder.
	return c.store(filepath.Join(chartFolder(o), url.QueryEscape(version)+".tgz"), archive)
}

// FetchSchema downloads a JSON schema. Like Helm, it sends no stored credentials.
func (c *Cache) FetchSchema(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(ctx, c.limits.time)
	defer cancel()
	if err := c.fetchSchema(ctx, url); err != nil {
		return fmt.Errorf("cannot download the schema %s: %w", redact(url), c.plainError(ctx, err))
	}
	return nil
}

func (c *Cache) fetchSchema(ctx context.Context, address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || !isHTTP(u) {
		return errors.New("its address is not an http or https URL")
	}
	session, err := newHTTPSession(u, repository{})
	if err != nil {
		return err
	}
	defer session.close()
	data, err := session.get(ctx, u, c.limits.schema, nil)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		return errors.New("the download is not JSON")
	}
	_, err = c.store(schemaFile(address), data)
	return err
}

// Stamp changes whenever a download is stored, also in another process.
func (c *Cache) Stamp() int64 {
	info, err := os.Stat(filepath.Join(c.dir, "stamp"))
	if c.dir == "" || err != nil {
		return 0
	}
	return info.ModTime().UnixNano() + info.Size()
}

var errNoCache = errors.New("there is no cache folder: set VALUESLS_CACHE")

// store writes a file of the cache, whole or not at all, and returns its path.
func (c *Cache) store(name string, data []byte) (string, error) {
	if c.dir == "" {
		return "", errNoCache
	}
	path := filepath.Join(c.dir, name)
	err := writeAtomically(path, data)
	if err == nil {
		err = c.advanceStamp()
	}
	if err != nil {
		return "", fmt.Errorf("the cache cannot be written: %w", err)
	}
	return path, nil
}

func writeAtomically(path string, data []byte) error {
	// Charts may be private, so only the user can read the folder.
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(data)
	if err := cmp.Or(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// advanceStamp grows the stamp file, as two downloads can share a modification time.
func (c *Cache) advanceStamp() error {
	f, err := os.OpenFile(filepath.Join(c.dir, "stamp"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = f.WriteString(".")
	return cmp.Or(err, f.Close())
}

func chartFolder(o origin) string { return filepath.Join("charts", digestOf([]byte(o.address()))) }

func schemaFile(url string) string {
	url, _, _ = strings.Cut(url, "#")
	return filepath.Join("schemas", digestOf([]byte(url))+".json")
}

func digestOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
