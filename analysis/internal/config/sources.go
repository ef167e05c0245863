package config

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Source says that a remote place is a local folder.
type Source struct {
	// Remote is a Git URL, the URL or name of a Helm repository, an OCI prefix, or the source of a Terraform module.
	Remote string
	Path   string // absolute
}

// Sources is a list in which an earlier source outranks a later one that matches as well.
type Sources []Source

// Locate returns the folder for a remote place. One that lies below a source's, as a
// chart does in its repository, is the folder of that name below the source's folder.
func (sources Sources) Locate(remote string) (dir string, ok bool) {
	wanted, longest := address(remote), 0
	for _, s := range sources {
		prefix := address(s.Remote)
		if len(prefix) <= longest || len(wanted) < len(prefix) || !strings.EqualFold(wanted[:len(prefix)], prefix) {
			continue
		}
		rest := wanted[len(prefix):]
		if rest == "" || (rest[0] == '/' && filepath.IsLocal(rest[1:])) {
			dir, longest = filepath.Join(s.Path, rest), len(prefix)
		}
	}
	return dir, longest > 0
}

var (
	// schemeAndLogin matches git::https://me@, oci:// and git@, and the alias: and @ before a repository's name.
	schemeAndLogin = lazyregexp.New(`^(git::)?([\w+]+://|alias:)?([^@/]*@)?`)
	scpHost        = lazyregexp.New(`^([^/:]+):([^\d/][^/]*)`)
)

// address gives all spellings of a place the form example.com/team/shop.
func address(remote string) string {
	remote = scpHost.ReplaceAllString(schemeAndLogin.ReplaceAllString(remote, ""), "$1/$2")
	return strings.TrimSuffix(strings.TrimRight(remote, "/"), ".git")
}
