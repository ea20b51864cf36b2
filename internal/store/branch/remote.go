package branch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp"
	"github.com/go-git/go-git/v5/plumbing/protocol/packp/capability"
	"github.com/go-git/go-git/v5/plumbing/transport"
	"github.com/go-git/go-git/v5/plumbing/transport/client"
	githttp "github.com/go-git/go-git/v5/plumbing/transport/http"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/perfprune/perfprune/internal/usage"
)

// remote fetches and updates one branch. It uses go-git's sessions and not its Clone and Push:
// a push then needs only the new objects, and a lost race can be told from a failure.
type remote struct {
	transport transport.Transport
	endpoint  *transport.Endpoint
	auth      transport.AuthMethod
	token     string
	ref       plumbing.ReferenceName
}

func newRemote(config Config) (*remote, error) {
	endpoint, err := transport.NewEndpoint(config.URL)
	if err != nil {
		return nil, usage.Errorf("the remote origin has an address that cannot be used: %v", err)
	}
	protocol, err := client.NewClient(endpoint)
	if err != nil {
		return nil, usage.Errorf("the remote origin must use https, ssh or a local path: %v", err)
	}
	var auth transport.AuthMethod // for ssh, nil means the agent
	if config.User+config.Token != "" && strings.HasPrefix(endpoint.Protocol, "http") {
		auth = &githttp.BasicAuth{Username: cmp.Or(config.User, "x-access-token"), Password: config.Token}
	}
	return &remote{protocol, endpoint, auth, config.Token, plumbing.NewBranchReferenceName(config.Name)}, nil
}

// objects is a downloaded pack in a temporary folder. A year of results need not fit in memory.
type objects struct {
	*filesystem.Storage
	dir string
}

func (o *objects) close() {
	if o != nil {
		_ = o.Close()
		_ = os.RemoveAll(o.dir)
	}
}

func (o *objects) read(hash plumbing.Hash) ([]byte, error) {
	blob, err := o.EncodedObject(plumbing.BlobObject, hash)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// fetch downloads the branch's newest commit, without its history. If there is no such branch,
// it returns nil and the zero hash.
func (r *remote) fetch(ctx context.Context) (*objects, plumbing.Hash, error) {
	session, err := r.transport.NewUploadPackSession(r.endpoint, r.auth)
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	defer session.Close()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if errors.Is(err, transport.ErrEmptyRemoteRepository) || err == nil && advertised.References[r.ref.String()].IsZero() {
		return nil, plumbing.ZeroHash, nil
	}
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	commit := advertised.References[r.ref.String()]
	request := packp.NewUploadPackRequest()
	request.Wants = []plumbing.Hash{commit}
	if advertised.Capabilities.Supports(capability.Shallow) {
		request.Depth = packp.DepthCommits(1)
		_ = request.Capabilities.Set(capability.Shallow)
	}
	if advertised.Capabilities.Supports(capability.OFSDelta) {
		_ = request.Capabilities.Set(capability.OFSDelta)
	}
	pack, err := session.UploadPack(ctx, request)
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	defer pack.Close()

	dir, err := os.MkdirTemp("", "perfprune-branch-")
	if err != nil {
		return nil, plumbing.ZeroHash, err
	}
	storage := filesystem.NewStorageWithOptions(osfs.New(dir), cache.NewObjectLRU(16*cache.MiByte), filesystem.Options{KeepDescriptors: true})
	fetched := &objects{storage, dir}
	if err := packfile.UpdateObjectStorage(storage, pack); err != nil {
		fetched.close()
		return nil, plumbing.ZeroHash, err
	}
	return fetched, commit, nil
}

// rejectedError is the server's reason for declining a push that it has received.
type rejectedError struct{ reason string }

func (e *rejectedError) Error() string { return "the server declined the push (" + e.reason + ")" }

// push moves the branch from one commit to its child, which the pack holds. The server checks that
// the branch is still at the first, so no other job's commit can be overwritten. It returns errRace
// if the branch has moved, and a rejectedError if the server declines for another reason.
func (r *remote) push(ctx context.Context, from, to plumbing.Hash, pack []byte) error {
	session, err := r.transport.NewReceivePackSession(r.endpoint, r.auth)
	if err != nil {
		return err
	}
	defer session.Close()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return err
	}
	if advertised.References[r.ref.String()] != from {
		return errRace
	}
	request := packp.NewReferenceUpdateRequestFromCapabilities(advertised.Capabilities)
	request.Commands = []*packp.Command{{Name: r.ref, Old: from, New: to}}
	request.Packfile = io.NopCloser(bytes.NewReader(pack))
	status, err := session.ReceivePack(ctx, request)
	switch {
	case status == nil && err == nil:
		return errors.New("the server did not say whether it took the push")
	case status == nil || status.Error() == nil:
		return err
	}
	// Servers word a lost race in many ways, so look at the branch instead.
	if now, err := r.tipForPush(ctx); err == nil && now != from {
		return errRace
	}
	return &rejectedError{status.Error().Error()}
}

// tipForPush returns the branch's newest commit. It asks as a push would, so it fails if the
// credentials do not allow pushing. It changes nothing.
func (r *remote) tipForPush(ctx context.Context) (plumbing.Hash, error) {
	session, err := r.transport.NewReceivePackSession(r.endpoint, r.auth)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	defer session.Close()
	advertised, err := session.AdvertisedReferencesContext(ctx)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return advertised.References[r.ref.String()], nil
}

// cleanError makes an error of go-git's safe to show: one short line, with the token masked. Such
// an error can quote a whole page from the server, and that page can quote the request. An error
// about credentials becomes ErrForbidden. Nil and this package's own errors are returned unchanged.
func (r *remote) cleanError(err error) error {
	if err == nil || usage.Is(err) || errors.Is(err, errRace) || errors.Is(err, context.Canceled) || errors.As(err, new(*rejectedError)) {
		return err
	}
	text := strings.Join(strings.Fields(err.Error()), " ")
	if r.token != "" {
		text = strings.ReplaceAll(text, r.token, "***")
	}
	if r.endpoint.Protocol != "file" && isRefusal(err) { // no token would help with a path
		return fmt.Errorf("%w (%.200s)", ErrForbidden, text)
	}
	return fmt.Errorf("%.300s", text)
}

// isRefusal reports whether an error of go-git's is about credentials. GitHub answers "not found"
// for a private repository that the token cannot see.
func isRefusal(err error) bool {
	return errors.Is(err, transport.ErrAuthenticationRequired) || errors.Is(err, transport.ErrAuthorizationFailed) ||
		errors.Is(err, transport.ErrRepositoryNotFound)
}
