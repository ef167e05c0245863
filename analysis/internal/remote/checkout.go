package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/release"
)

// GitDir returns the folder that holds all checkouts, or "" if there is no cache folder.
func (c *Cache) GitDir() string {
	if c.dir == "" {
		return ""
	}
	return filepath.Join(c.dir, "git")
}

// Checkout says where the files of a revision are, or will be once they are downloaded.
func (c *Cache) Checkout(ref release.GitRef) release.Checkout {
	address, err := gitAddress(ref.URL)
	if err != nil || c.dir == "" {
		return release.Checkout{}
	}
	name := checkoutName(address, ref.Revision)
	held, ok := c.heldTarget(name)
	return release.Checkout{Dir: filepath.Join(c.dir, name), Downloaded: ok, Fixed: held.fixed}
}

func checkoutName(address *url.URL, revision string) string {
	identity := fmt.Sprintf("%s://%s%s#%s", address.Scheme, address.Host, strings.TrimSuffix(address.Path, ".git"), cmp.Or(revision, "HEAD"))
	return filepath.Join("git", digestOf([]byte(identity)))
}

// targetSuffix ends the name of the file that says what a checkout holds: a hash, and whether that is fixed.
const targetSuffix = ".target"

func (c *Cache) heldTarget(name string) (target gitTarget, ok bool) {
	text, _ := os.ReadFile(filepath.Join(c.dir, name+targetSuffix)) // Without it, the scan fails.
	_, scanErr := fmt.Sscan(string(text), &target.hash, &target.fixed)
	_, statErr := os.Stat(filepath.Join(c.dir, name))
	if scanErr != nil || statErr != nil {
		return gitTarget{}, false
	}
	return target, true
}

// DescribeGit names a revision for people, without credentials.
func DescribeGit(ref release.GitRef) string {
	if ref.Revision == "" {
		return redact(ref.URL)
	}
	return redact(ref.URL) + " at " + ref.ShortRevision()
}

// FetchGit downloads the files of a revision. It reports false if the cache holds them already.
func (c *Cache) FetchGit(ctx context.Context, ref release.GitRef) (changed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.limits.time)
	defer cancel()
	if changed, err = c.fetchGit(ctx, ref); err != nil {
		return false, fmt.Errorf("cannot download %s: %w", DescribeGit(ref), c.plainError(ctx, gitError(err)))
	}
	return changed, nil
}

func (c *Cache) fetchGit(ctx context.Context, ref release.GitRef) (changed bool, err error) {
	address, err := gitAddress(ref.URL)
	if err != nil {
		return false, err
	}
	if c.dir == "" {
		return false, errNoCache
	}
	session, err := newHTTPSession(address, repository{})
	if err != nil {
		return false, err
	}
	defer session.close()
	server, err := c.connectGit(ctx, session, *address)
	if err != nil {
		return false, err
	}
	target, err := server.resolve(cmp.Or(ref.Revision, "HEAD"))
	name := checkoutName(address, ref.Revision)
	if held, _ := c.heldTarget(name); err != nil || held == target {
		return false, err
	}
	objects, tree, err := server.download(ctx, target)
	if err != nil {
		return false, err
	}
	if err := replaceFolder(filepath.Join(c.dir, name), func(dir string) error { return writeTree(objects, tree, dir, c.limits) }); err != nil {
		return false, err
	}
	_, err = c.store(name+targetSuffix, fmt.Appendln(nil, target.hash, target.fixed))
	return true, err
}

// replaceFolder puts what fill writes in the place of a folder, whole or not at all.
func replaceFolder(dir string, fill func(dir string) error) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(dir), ".partial-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	filled := filepath.Join(work, "new")
	if err := os.Mkdir(filled, 0o700); err != nil {
		return err
	}
	if err := fill(filled); err != nil {
		return err
	}
	if err := os.Rename(dir, filepath.Join(work, "old")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.Rename(filled, dir)
}
