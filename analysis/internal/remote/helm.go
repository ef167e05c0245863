package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	"sigs.k8s.io/yaml"

	"github.com/valuesls/valuesls/analysis/internal/cache"
)

// A repository is an entry of Helm's repositories.yaml.
type repository struct {
	Name               string `json:"name"`
	URL                string `json:"url"`
	Username           string `json:"username"`
	Password           string `json:"password"`
	CertFile           string `json:"certFile"`
	KeyFile            string `json:"keyFile"`
	CAFile             string `json:"caFile"`
	SkipTLSVerify      bool   `json:"insecure_skip_tls_verify"`
	PassCredentialsAll bool   `json:"pass_credentials_all"`
}

type repositories []repository

func readRepositories() (repositories, error) {
	path := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Repositories repositories `json:"repositories"`
	}
	if yaml.Unmarshal(data, &file) != nil {
		// The parser's own message could quote a password.
		return nil, fmt.Errorf("%s is not a valid list of Helm repositories", path)
	}
	return file.Repositories, nil
}

func (rs repositories) named(name string) repository {
	for _, r := range rs {
		if r.Name == name {
			return r
		}
	}
	return repository{}
}

// serving returns the repository at u or, for the address of an archive, the closest one above it.
func (rs repositories) serving(u *url.URL, archive bool) repository {
	var found repository
	for _, r := range rs {
		base, err := parseAddress(r.URL)
		if err != nil || hostOf(base) != hostOf(u) {
			continue
		}
		if base.Path == u.Path {
			return r
		}
		if archive && strings.HasPrefix(u.Path, base.Path+"/") && len(r.URL) > len(found.URL) {
			found = r
		}
	}
	return found
}

// helmCache finds the archives that Helm has downloaded. It never writes.
type helmCache struct {
	entries *cache.Table[fileKey, []entry] // of one chart in an index
	digests *cache.Table[fileKey, string]  // of an archive
}

func newHelmCache() helmCache {
	return helmCache{entries: cache.NewTable[fileKey, []entry](), digests: cache.NewTable[fileKey, string]()}
}

// A fileKey identifies one state of a file, and for an index the chart that was looked up in it.
type fileKey struct {
	path, chart    string
	size, modified int64
}

// archives maps versions of a chart to Helm's files.
//
// Helm 3 keeps the charts of all repositories in one folder, by name and
// version, and Helm 4 keeps them by digest. Its copy of the repository's index
// tells which are this chart. Without one, only the exact version is trusted.
func (h *helmCache) archives(o origin) map[string]string {
	byName := helmRepositoryCache()
	byDigest := cmp.Or(os.Getenv("HELM_CONTENT_CACHE"), helmpath.CachePath("content"))
	found := map[string]string{}
	entries := h.indexed(byName, o)
	if entries == nil && isExact(o.version) {
		entries = []entry{{Version: o.version}}
	}
	for _, e := range entries {
		digest := e.digest()
		paths := []string{fileIn(byName, o.name+"-"+e.Version+".tgz")}
		if digest != "" {
			paths = append(paths, fileIn(filepath.Join(byDigest, digest[:2]), digest+".chart"))
		}
		for _, path := range paths {
			if actual, ok := h.digest(path); ok && (digest == "" || digest == actual) {
				found[e.Version] = path
				break
			}
		}
	}
	return found
}

func helmRepositoryCache() string {
	return cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository"))
}

// digest returns the SHA-256 of a file, if it can be read.
func (h *helmCache) digest(path string) (string, bool) {
	return computeFromFile(h.digests, path, "", func(archive []byte) (string, int) {
		digest := digestOf(archive)
		return digest, len(digest)
	})
}

// indexed returns the chart's entries in Helm's copy of its repository's index.
func (h *helmCache) indexed(dir string, o origin) []entry {
	if o.repo.Name == "" {
		return nil
	}
	entries, _ := computeFromFile(h.entries, fileIn(dir, helmpath.CacheIndexFile(o.repo.Name)), o.name, func(index []byte) ([]entry, int) {
		entries, _ := entriesOf(index, o.name)
		return entries, heapSize(entries)
	})
	return entries
}

// fileIn joins dir and a name from untrusted input. It returns "" for a name that leads outside dir.
func fileIn(dir, name string) string {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		return ""
	}
	return filepath.Join(dir, name)
}

// computeFromFile returns what compute makes of a file, and reads the file again only
// once it has changed. The second result of compute is the size of its first.
func computeFromFile[T any](table *cache.Table[fileKey, T], path, chart string, compute func([]byte) (T, int)) (result T, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return result, false
	}
	key := fileKey{path, chart, info.Size(), info.ModTime().UnixNano()}
	if result, ok = table.Get(key); ok {
		return result, true
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return result, false
	}
	result, size := compute(data)
	table.Put(key, result, size+len(path))
	return result, true
}
