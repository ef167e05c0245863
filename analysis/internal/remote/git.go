package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/pktline"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/memory"

	"github.com/valuesls/valuesls/internal/lazyregexp"
)

// scpAddress matches git@example.com:team/charts. Its host has a dot or a user, unlike a drive or a helper such as ext::.
var scpAddress = lazyregexp.New(`^(?:[\w.-]+@([\w.-]+)|([\w-]+\.[\w.-]+)):/?([^:]*)$`)

// gitAddress returns the HTTP address of a repository. Only that transport is linked,
// so no URL can name a local path or a program.
func gitAddress(address string) (*url.URL, error) {
	u, err := url.Parse(scpAddress.ReplaceAllString(address, "ssh://$1$2/$3"))
	if err != nil || u.Hostname() == "" {
		return nil, errors.New("its address is not the URL of a server")
	}
	switch u.Scheme {
	case "http", "https":
	case "ssh", "git":
		u = &url.URL{Scheme: "https", Host: strings.TrimSuffix(u.Host, ":"+u.Port()), Path: u.Path}
	default:
		return nil, fmt.Errorf("%s:// is not supported", u.Scheme)
	}
	return &url.URL{Scheme: u.Scheme, User: u.User, Host: strings.ToLower(u.Host), Path: strings.TrimRight(u.Path, "/")}, nil
}

// A gitServer is a repository with the references that it has advertised.
type gitServer struct {
	transport.UploadPackSession
	capabilities *capability.List
	refs         map[string]plumbing.Hash
	limits       limits
}

func (c *Cache) connectGit(ctx context.Context, session *httpSession, address url.URL) (*gitServer, error) {
	address.User = nil // the session adds it
	endpoint, err := transport.NewEndpoint(address.String())
	if err != nil {
		return nil, err
	}
	upload, err := githttp.NewClient(newClient(ctx, session, c.limits.pack)).NewUploadPackSession(endpoint, nil)
	if err != nil {
		return nil, err
	}
	advertised, err := upload.AdvertisedReferencesContext(ctx)
	if _, malformed := errors.AsType[*packp.ErrUnexpectedData](err); malformed || errors.Is(err, pktline.ErrInvalidPktLen) {
		return nil, errors.New("the address does not answer as a Git server")
	} else if err != nil {
		return nil, err
	}
	s := &gitServer{upload, advertised.Capabilities, advertised.References, c.limits}
	if advertised.Head != nil {
		s.refs["HEAD"] = *advertised.Head
	}
	return s, nil
}

// A gitTarget is what a revision stands for.
type gitTarget struct {
	hash  string // of a commit or an annotated tag; a commit's may be abbreviated
	fixed bool
}

var commitHash = lazyregexp.New(`^[0-9a-fA-F]{7,40}$`)

// resolve looks a revision up. As in Argo CD, a range such as 1.x means the highest tag in it before it means a branch.
func (s *gitServer) resolve(revision string) (gitTarget, error) {
	var tags []string
	for _, name := range slices.Sorted(maps.Keys(s.refs)) {
		if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			tags = append(tags, tag)
		}
	}
	highest, inRange := bestVersion(tags, revision)
	_, notAVersion := semver.NewVersion(revision)
	if inRange && notAVersion != nil && highest != revision {
		return gitTarget{hash: s.refs["refs/tags/"+highest].String()}, nil
	}
	for _, name := range []string{revision, "refs/tags/" + revision, "refs/heads/" + revision} {
		if hash, ok := s.refs[name]; ok {
			return gitTarget{hash.String(), strings.HasPrefix(name, "refs/tags/")}, nil
		}
	}
	switch {
	case inRange: // 1.2.0 for the tag v1.2.0
		return gitTarget{hash: s.refs["refs/tags/"+highest].String()}, nil
	case commitHash.MatchString(revision):
		return gitTarget{strings.ToLower(revision), true}, nil
	}
	return gitTarget{}, errNoRevision
}

var errNoRevision = errors.New("the repository has no such branch, tag or commit")

// download returns the files of a target. It gets the history only for a commit that the server does not hand out by its hash.
func (s *gitServer) download(ctx context.Context, target gitTarget) (*memory.Storage, *object.Tree, error) {
	request := packp.NewUploadPackRequest()
	if hash := plumbing.NewHash(target.hash); plumbing.IsHash(target.hash) && s.handsOut(hash) {
		request.Wants = []plumbing.Hash{hash}
		if s.capabilities.Supports(capability.Shallow) {
			request.Depth = packp.DepthCommits(1)
			_ = request.Capabilities.Set(capability.Shallow) // It fails only for wrong arguments.
		}
	} else {
		for name, hash := range s.refs {
			if ref := plumbing.ReferenceName(name); ref.IsBranch() || ref.IsTag() {
				request.Wants = append(request.Wants, hash)
			}
		}
	}
	response, err := s.UploadPack(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Close()
	pack, err := io.ReadAll(response)
	if err != nil {
		return nil, nil, err
	}
	objects, err := readPack(pack, s.limits)
	if err != nil {
		return nil, nil, err
	}
	tree, err := treeOf(objects, target.hash)
	return objects, tree, err
}

func (s *gitServer) handsOut(hash plumbing.Hash) bool {
	return s.capabilities.Supports(capability.AllowReachableSHA1InWant) || slices.Contains(slices.Collect(maps.Values(s.refs)), hash)
}

// treeOf returns the tree of the commit or annotated tag whose hash begins with prefix.
func treeOf(objects *memory.Storage, prefix string) (*object.Tree, error) {
	var found []plumbing.Hash
	for _, kind := range []map[plumbing.Hash]plumbing.EncodedObject{objects.Commits, objects.Tags} {
		for hash := range kind {
			if strings.HasPrefix(hash.String(), prefix) {
				found = append(found, hash)
			}
		}
	}
	if len(found) != 1 {
		return nil, errNoRevision
	}
	if tag, err := object.GetTag(objects, found[0]); err == nil {
		return tag.Tree()
	}
	commit, err := object.GetCommit(objects, found[0])
	if err != nil {
		return nil, err
	}
	return commit.Tree()
}

// gitError puts the client's errors in the user's terms. They may quote a whole page of the server's.
func gitError(err error) error {
	if unexpected, ok := errors.AsType[*plumbing.UnexpectedError](err); ok {
		err = unexpected.Err
	}
	answer, isAnswer := errors.AsType[*githttp.Err](err)
	switch {
	case errors.Is(err, transport.ErrAuthenticationRequired), errors.Is(err, transport.ErrAuthorizationFailed):
		return errors.New("it is private or does not exist: clone it, and name the folder with --source URL=PATH")
	case errors.Is(err, transport.ErrRepositoryNotFound):
		return errors.New("the server has no such repository")
	case isAnswer:
		return fmt.Errorf("the server answered %s", answer.Response.Status)
	case err != nil && strings.Contains(err.Error(), "not our ref"):
		return errNoRevision
	}
	return err
}
