package remote

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Ref names a remote chart.
type Ref struct {
	// Repo is an http(s) URL, "oci://host/path", or the name of one of the
	// user's Helm repositories, written "name", "@name" or "alias:name".
	Repo string
	// Name is the chart within Repo. It is empty if Repo is the chart's own address.
	Name string
	// Version is a version, a range, an OCI tag or digest, or empty for the newest.
	Version string
}

// String describes the chart for people, without credentials.
func (r Ref) String() string {
	where := redact(r.Repo)
	if name, ok := r.repositoryName(); ok {
		where = name
	}
	if r.Name != "" {
		where = strings.TrimSuffix(where, "/") + "/" + r.Name
	}
	return strings.TrimSpace(where + " " + r.Version)
}

func (r Ref) repositoryName() (string, bool) {
	if strings.Contains(r.Repo, "://") {
		return "", false
	}
	return strings.TrimPrefix(strings.TrimPrefix(r.Repo, "alias:"), "@"), true
}

var userInfo = lazyregexp.New(`://.*@`)

// redact drops the parts of an address that may hold credentials.
func redact(address string) string {
	address, digest, pinned := strings.Cut(address, "@sha256:")
	// Not url.Parse: it fails on the very passwords that people forget to escape.
	address, _, _ = strings.Cut(userInfo.ReplaceAllString(address, "://"), "?")
	if pinned {
		address += "@sha256:" + digest
	}
	return address
}

// An origin is a Ref with its repository looked up.
type origin struct {
	url     *url.URL // the repository; for a registry or a direct download, the chart itself
	name    string   // the chart's name, or empty for a direct download
	version string
	repo    repository // the user's settings for url, if any
}

func (o origin) isRegistry() bool { return o.url.Scheme == "oci" }

// address identifies the chart, whatever its version and however it was named.
func (o origin) address() string {
	u := *o.url
	u.User, u.Fragment = nil, ""
	if o.name != "" && !o.isRegistry() {
		return u.String() + "#" + o.name
	}
	return u.String()
}

func resolve(ref Ref) (origin, error) {
	repos, reposErr := readRepositories()
	address := ref.Repo
	var repo repository
	if name, ok := ref.repositoryName(); ok {
		if reposErr != nil {
			return origin{}, reposErr
		}
		repo = repos.named(name)
		if repo.URL == "" {
			return origin{}, fmt.Errorf("you have no Helm repository named %q: add it with helm repo add", name)
		}
		address = repo.URL
	}
	u, err := parseAddress(address)
	if err != nil {
		return origin{}, err
	}
	if repo.URL == "" {
		repo = repos.serving(u, ref.Name == "")
	}
	o := origin{url: u, name: ref.Name, version: strings.TrimSpace(ref.Version), repo: repo}
	if o.isRegistry() {
		o.joinRegistryPath()
	}
	return o, nil
}

// isChartScheme reports whether a chart can be downloaded from u without a Helm plugin.
func isChartScheme(u *url.URL) bool { return isHTTP(u) || u.Scheme == "oci" }

func parseAddress(address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return nil, errors.New("its address is not a valid URL")
	}
	if !isChartScheme(u) {
		return nil, fmt.Errorf("%s:// needs a Helm plugin, and valuesls runs none: get the chart with helm pull", u.Scheme)
	}
	u.Host = strings.ToLower(u.Host)
	u.Path, u.RawPath = strings.TrimRight(u.Path, "/"), strings.TrimRight(u.RawPath, "/")
	return u, nil
}

// joinRegistryPath makes url name the chart, and moves a tag or digest out of it.
func (o *origin) joinRegistryPath() {
	path := o.url.Path
	if o.name != "" {
		path += "/" + o.name
	}
	path, digest, pinned := strings.Cut(path, "@")
	path, tag, tagged := strings.Cut(path, ":")
	if pinned {
		o.version = digest
	} else if tagged {
		o.version = tag
	}
	o.url.Path, o.url.RawPath = path, ""
	o.name = path[strings.LastIndexByte(path, '/')+1:]
}

// isExact reports whether version can stand for only one chart.
func isExact(version string) bool {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return true
	}
	_, err := semver.NewConstraint(version)
	return version != "" && err != nil
}

// bestVersion picks among versions as Helm does: the one spelt like want, else the highest in its range.
func bestVersion(versions []string, want string) (string, bool) {
	if want == "" {
		want = "*"
	}
	constraint, _ := semver.NewConstraint(want)
	var highest *semver.Version
	for _, version := range versions {
		if version == want {
			return version, true
		}
		v, err := semver.NewVersion(version)
		inRange := err == nil && constraint != nil && constraint.Check(v)
		if inRange && (highest == nil || v.GreaterThan(highest)) {
			highest = v
		}
	}
	if highest == nil {
		return "", false
	}
	return highest.Original(), true
}

func noVersionError(versions []string, want string) error {
	newest, ok := bestVersion(versions, "")
	switch {
	case ok:
		return fmt.Errorf("no version matches; the newest is %s", newest)
	case want == "":
		return errors.New("it has no stable version: name one")
	}
	return errors.New("no version matches")
}
