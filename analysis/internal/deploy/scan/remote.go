package scan

import (
	"path/filepath"
	"strings"

	"github.com/valuesls/valuesls/analysis/internal/source"
	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// Checkout is what a repository's own files say of where it comes from.
type Checkout struct {
	Remotes []string // as [NormalURL] writes them
	Branch  string   // "" if none is checked out
}

var remoteURL = lazyregexp.New(`(?m)^\s*\[remote [^\[]*?^\s*url\s*=\s*"?([^\s"]+)`)

// ReadCheckout describes the repository at root. It is zero if there is none.
func ReadCheckout(files source.Files, root string) Checkout {
	// follow returns the folder that a file such as the .git of a linked work tree names, or else fallback.
	follow := func(file, prefix, fallback string) string {
		text, err := files.Read(file)
		if err != nil {
			return fallback
		}
		dir := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
		if filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(filepath.Dir(file), dir)
	}
	own := follow(filepath.Join(root, ".git"), "gitdir:", filepath.Join(root, ".git"))
	common := follow(filepath.Join(own, "commondir"), "", own)

	var c Checkout
	head, _ := files.Read(filepath.Join(own, "HEAD")) // Without these files, nothing is known.
	if branch, ok := strings.CutPrefix(string(head), "ref: refs/heads/"); ok {
		c.Branch = strings.TrimSpace(branch)
	}
	settings, _ := files.Read(filepath.Join(common, "config"))
	for _, m := range remoteURL.FindAllSubmatch(settings, -1) {
		c.Remotes = append(c.Remotes, NormalURL(string(m[1])))
	}
	return c
}

var gitURL = lazyregexp.New(`^(?:[\w+]+://)?(?:[^@/]*@)?([^/:]*)(?::\d+/|[:/])/*(.*?)(?:\.git)?/*$`)

// NormalURL gives all spellings of a Git URL the form example.com/team/shop.
func NormalURL(url string) string { return strings.ToLower(gitURL.ReplaceAllString(url, "$1/$2")) }
