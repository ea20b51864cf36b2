package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/store/branch"
	"github.com/perfprune/perfprune/internal/usage"
)

// openStore opens the store that --store names, and creates it if need be. For branch:NAME it first
// fetches the branch into a local folder, and also returns the Branch to push; for a folder that is
// nil.
func (inv *Invocation) openStore(ctx context.Context) (*store.Store, *branch.Branch, error) {
	defaultDir := filepath.Join(inv.local.Root(), store.DefaultFolder)
	name, onBranch := strings.CutPrefix(inv.Options.Store, branch.Prefix)
	dir := cmp.Or(inv.Options.Store, defaultDir)
	var pulled *branch.Branch
	var err error
	if onBranch {
		// The copy lies inside the default store, which git ignores.
		dir = filepath.Join(defaultDir, "branches", url.PathEscape(name))
		if err := cmp.Or(branch.CheckName(name), store.Create(defaultDir)); err != nil {
			return nil, nil, err
		}
		pulled, err = inv.pullBranch(ctx, name, dir)
	} else {
		err = store.Create(dir)
	}
	if err != nil {
		return nil, nil, err
	}
	inv.stage("reading the store")
	opened, err := store.Open(dir)
	return opened, pulled, err
}

// pullBranch copies the store on a branch of origin into dir. It sends perfprune's token only to
// the configured GitHub server. For another server it uses any credentials in origin's URL.
func (inv *Invocation) pullBranch(ctx context.Context, name, dir string) (*branch.Branch, error) {
	var origin, repository string
	switch {
	case inv.local != nil && inv.local.OriginURL() != "":
		origin = inv.local.OriginURL()
		repository = inv.env.GitHub.RepositoryOfRemote(origin)
	case inv.local == nil && inv.Client != nil:
		repository = inv.Client.Repository()
	default:
		return nil, usage.Errorf("%s%s needs a remote named origin; add one with `git remote add origin URL`, or use a folder", branch.Prefix, name)
	}
	config := branch.Config{URL: origin, Name: name, Dir: dir}
	server, tokens := inv.env.GitHub.Server()+"/", inv.env.GitHub.Token
	if repository != "" && (origin == "" || tokens != nil && !strings.HasPrefix(origin, server)) {
		config.URL = server + repository + ".git" // the token does not work over ssh
	}
	if strings.HasPrefix(config.URL, server) && tokens != nil {
		token, err := tokens.Token()
		if err != nil {
			return nil, err
		}
		config.Token = token.AccessToken
	} else if origin != "" && inv.local.OriginCredentials() != nil {
		user := inv.local.OriginCredentials()
		config.User = user.Username()
		config.Token, _ = user.Password()
	}
	if !strings.Contains(config.URL, ":") && !filepath.IsAbs(config.URL) {
		config.URL = filepath.Join(inv.local.Root(), config.URL)
	}
	inv.stage("fetching the branch " + name)
	return branch.Pull(ctx, config)
}

// downloadBranches returns the paths with each branch:NAME replaced by a temporary copy of that
// store, which Close removes.
func (inv *Invocation) downloadBranches(ctx context.Context, paths []string) ([]string, error) {
	var replaced []string
	for _, path := range paths {
		name, onBranch := strings.CutPrefix(path, branch.Prefix)
		if _, err := os.Stat(path); !onBranch || err == nil {
			replaced = append(replaced, path)
			continue
		}
		dir, err := os.MkdirTemp("", "perfprune-store-")
		if err != nil {
			return nil, err
		}
		inv.temporaryDirs = append(inv.temporaryDirs, dir)
		pulled, err := inv.pullBranch(ctx, name, dir)
		if err != nil {
			return nil, err
		}
		if !pulled.Exists() {
			return nil, usage.Errorf("origin has no branch %s; check the name, or create it with `perfprune run --store %s`", name, path)
		}
		replaced = append(replaced, dir)
	}
	return replaced, nil
}

// pushWhileRunning starts Branch.KeepPushing, and returns a function to call between runs and one
// that makes the last push. It warns at once if the job will not be allowed to push. For a pull
// request's job, a lack of permission is neither a warning nor an error.
func (inv *Invocation) pushWhileRunning(ctx context.Context, b *branch.Branch) (checkpoint func(), finish func() error) {
	if inv.Options.PR == 0 {
		if err := b.CheckAccess(ctx); err != nil && inv.env.Warn != nil {
			inv.env.Warn(err.Error())
		}
	}
	checkpoint, lastPush := b.KeepPushing(ctx, inv.env.Clock)
	return checkpoint, func() error {
		inv.stage("pushing the results")
		err := lastPush()
		if inv.Options.PR != 0 && errors.Is(err, branch.ErrForbidden) {
			return nil // a pull request's job changes no finding, and its token should not be able to push
		}
		return err
	}
}
