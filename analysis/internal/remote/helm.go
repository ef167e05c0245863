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
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"helm.sh/helm/v3/pkg/helmpath"
	"sigs.k8s.io/yaml"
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
	once    sync.Once
	entries *lru.Cache[fileQuery, []entry]
	digests *lru.Cache[fileQuery, string]
}

// A fileQuery is a question about one state of a file.
type fileQuery struct {
	path, about    string
	size, modified int64
}

// archives maps versions of a chart to Helm's files.
//
// Helm 3 keeps the charts of all repositories in one folder, by name and
// version, and Helm 4 keeps them by digest. Its copy of the repository's index
// tells which are this chart. Without one, only the exact version is trusted.
func (h *helmCache) archives(o origin) map[string]string {
	h.once.Do(func() {
		h.entries, _ = lru.New[fileQuery, []entry](128)
		h.digests, _ = lru.New[fileQuery, string](512)
	})
	byName := cmp.Or(os.Getenv("HELM_REPOSITORY_CACHE"), helmpath.CachePath("repository"))
	byDigest := cmp.Or(os.Getenv("HELM_CONTENT_CACHE"), helmpath.CachePath("content"))
	found := map[string]string{}
	entries := h.indexed(byName, o)
	if entries == nil && isExact(o.version) {
		entries = []entry{{Version: o.version}}
	}
	for _, e := range entries {
		digest := e.digest()
		paths := []string{child(byName, o.name+"-"+e.Version+".tgz")}
		if digest != "" {
			paths = append(paths, child(filepath.Join(byDigest, digest[:2]), digest+".chart"))
		}
		for _, path := range paths {
			if actual, ok := remember(h.digests, path, "", digestOf); ok && (digest == "" || digest == actual) {
				found[e.Version] = path
				break
			}
		}
	}
	return found
}

// indexed returns the chart's entries in Helm's copy of its repository's index.
func (h *helmCache) indexed(dir string, o origin) []entry {
	if o.repo.Name == "" {
		return nil
	}
	entries, _ := remember(h.entries, child(dir, helmpath.CacheIndexFile(o.repo.Name)), o.name, func(index []byte) []entry {
		entries, _ := entriesOf(index, o.name)
		return entries
	})
	return entries
}

// child joins dir and a name that anyone may have chosen. It returns "" for a name that leads elsewhere.
func child(dir, name string) string {
	if !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`) {
		return ""
	}
	return filepath.Join(dir, name)
}

// remember returns what compute makes of a file, and reads it again only once it has changed.
func remember[T any](memo *lru.Cache[fileQuery, T], path, about string, compute func([]byte) T) (result T, ok bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return result, false
	}
	query := fileQuery{path, about, info.Size(), info.ModTime().UnixNano()}
	if result, ok = memo.Get(query); ok {
		return result, true
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return result, false
	}
	result = compute(data)
	memo.Add(query, result)
	return result, true
}
