package release

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
)

// ChartRef names a chart, by Path or by Repo and Name.
type ChartRef struct {
	Path string // an absolute folder or .tgz
	// Repo is an http(s) URL, "oci://host/path" or the name of a Helm repository.
	// The direct URL of a .tgz has no Name.
	Repo, Name string
	Version    string // may be a range
	// Git is set for a chart in another Git repository. Name is then its folder there, and Path is set once it is downloaded.
	Git GitRef
}

// IsZero reports whether the reference names no chart.
func (c ChartRef) IsZero() bool { return c == ChartRef{} }

// ParseChart reads a chart's name as Helm does: a path from dir, repo/name, a URL or an oci:// reference.
func ParseChart(files source.Files, dir, name, version string) ChartRef {
	if strings.Contains(name, "://") {
		return ChartAtURL(name, version)
	}
	path := Resolve(dir, name)
	if hasRepoAndName(name) && !files.Exists(path) {
		repo, chart, _ := strings.Cut(name, "/")
		return ChartRef{Repo: repo, Name: chart, Version: version}
	}
	return ChartRef{Path: path}
}

// hasRepoAndName reports whether name is like bitnami/redis, and unlike ./redis, a/b/redis or charts/redis.tgz.
func hasRepoAndName(name string) bool {
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".tgz") {
		return false
	}
	parts := strings.Split(name, "/")
	return len(parts) == 2 && !slices.Contains(parts, "")
}

// ParseVersionedChart is like [ParseChart] for a remote name that may end in @version.
func ParseVersionedChart(files source.Files, dir, name string) ChartRef {
	if at := strings.LastIndexByte(name, '@'); at > strings.LastIndexByte(name, '/') && !strings.HasPrefix(name[at:], "@sha256:") {
		if ref := ParseChart(files, dir, name[:at], name[at+1:]); ref.Path == "" && !files.Exists(Resolve(dir, name)) {
			return ref
		}
	}
	return ParseChart(files, dir, name, "")
}

// ChartAtURL returns the chart that a URL or an oci:// reference names. A digest in it outranks a tag, and that outranks version.
func ChartAtURL(url, version string) ChartRef {
	url = strings.TrimSuffix(url, "/")
	slash := strings.LastIndexByte(url, '/')
	address, _, _ := strings.Cut(url, "?")
	if strings.HasSuffix(address, ".tgz") || strings.HasSuffix(address, ".tar.gz") || strings.HasSuffix(url[:slash], ":/") {
		return ChartRef{Repo: url}
	}
	name, digest, pinned := strings.Cut(url[slash+1:], "@")
	name, tag, tagged := strings.Cut(name, ":")
	switch {
	case pinned:
		version = digest
	case tagged:
		version = tag
	}
	return ChartRef{Repo: url[:slash], Name: name, Version: version}
}

// Resolve returns the absolute form of a path that a file in dir names.
func Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// IsChart reports whether dir holds a Chart.yaml.
func IsChart(files source.Files, dir string) bool {
	return files.Exists(filepath.Join(dir, "Chart.yaml"))
}

// InRepository returns the chart of a name in the repository at url, which may be oci://.
func InRepository(url, name, version string) ChartRef {
	url = strings.TrimSuffix(url, "/")
	if strings.HasPrefix(url, "oci://") {
		return ChartAtURL(url+"/"+name, version) // The name may hold more of the path.
	}
	return ChartRef{Repo: url, Name: name, Version: version}
}
