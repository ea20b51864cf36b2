package app

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/store/branch"
	"github.com/perfprune/perfprune/internal/usage"
)

// checkpointInterval bounds the work that is lost when a hosted runner disappears in mid-job.
const checkpointInterval = 10 * time.Minute

// openStore opens the store that --store names. The branch is nil for a folder.
func (j *Job) openStore(ctx context.Context) (*store.Store, *branch.Branch, error) {
	defaultDir := filepath.Join(j.local.Root(), store.DefaultFolder)
	name, onBranch := strings.CutPrefix(j.Options.Store, branch.Prefix)
	dir := cmp.Or(j.Options.Store, defaultDir)
	var pulled *branch.Branch
	var err error
	if onBranch {
		// The copy lies inside the default store, which git ignores.
		dir = filepath.Join(defaultDir, "branches", url.PathEscape(name))
		if err := cmp.Or(branch.CheckName(name), store.Create(defaultDir)); err != nil {
			return nil, nil, err
		}
		pulled, err = j.pullBranch(ctx, name, dir)
	} else {
		err = store.Create(dir)
	}
	if err != nil {
		return nil, nil, err
	}
	j.stage("reading the store")
	opened, err := store.Open(dir)
	return opened, pulled, err
}

// pullBranch copies a branch of origin into dir. The token is used only on the configured server.
func (j *Job) pullBranch(ctx context.Context, name, dir string) (*branch.Branch, error) {
	var origin, repository string
	switch {
	case j.local != nil && j.local.OriginURL() != "":
		origin = j.local.OriginURL()
		repository = j.env.GitHub.RepositoryOfRemote(origin)
	case j.local == nil && j.Client != nil:
		repository = j.Client.Repository()
	default:
		return nil, usage.Errorf("%s%s needs a remote named origin; add one with `git remote add origin URL`, or use a folder", branch.Prefix, name)
	}
	config := branch.Config{URL: origin, Name: name, Dir: dir}
	server, tokens := j.env.GitHub.Server()+"/", j.env.GitHub.Token
	if repository != "" && (origin == "" || tokens != nil && !strings.HasPrefix(origin, server)) {
		config.URL = server + repository + ".git" // the token does not work over ssh
	}
	if strings.HasPrefix(config.URL, server) && tokens != nil {
		token, err := tokens.Token()
		if err != nil {
			return nil, err
		}
		config.Token = token.AccessToken
	} else if origin != "" && j.local.OriginCredentials() != nil {
		user := j.local.OriginCredentials()
		config.User = user.Username()
		config.Token, _ = user.Password()
	}
	if !strings.Contains(config.URL, ":") && !filepath.IsAbs(config.URL) {
		config.URL = filepath.Join(j.local.Root(), config.URL)
	}
	j.stage("fetching the branch " + name)
	return branch.Pull(ctx, config)
}

// downloadBranches returns the paths with each branch:NAME replaced by a temporary copy of that
// store, which Close removes.
func (j *Job) downloadBranches(ctx context.Context, paths []string) ([]string, error) {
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
		j.temporaryDirs = append(j.temporaryDirs, dir)
		pulled, err := j.pullBranch(ctx, name, dir)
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

// pushWhileRunning arranges for results to reach the branch even if the job is cut short. It
// returns a function to call between runs, when a push disturbs no measurement, and one that makes
// the last push. Only that one reports a failure, since it retries what the others could not do.
func (j *Job) pushWhileRunning(ctx context.Context, b *branch.Branch) (checkpoint func(), finish func() error) {
	if j.Options.PR == 0 {
		if err := b.CheckAccess(ctx); err != nil && j.env.GitHub.Notify != nil {
			j.env.GitHub.Notify(err.Error())
		}
	}
	push := func() error {
		if ctx.Err() == nil {
			if err := b.Push(ctx); ctx.Err() == nil {
				return err
			}
		}
		const patience = 30 * time.Second
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		return b.Push(last)
	}
	// A cancelled Actions job is killed within ten seconds, which removing the checkouts may take.
	stop := context.AfterFunc(ctx, func() { _ = push() })
	pushed := j.env.Clock()
	checkpoint = func() {
		if j.env.Clock().Sub(pushed) >= checkpointInterval {
			_ = push()
			pushed = j.env.Clock()
		}
	}
	return checkpoint, func() error {
		stop()
		j.stage("pushing the results")
		err := push()
		if j.Options.PR != 0 && errors.Is(err, branch.ErrForbidden) {
			return nil // a pull request's job changes no finding, and its token should not be able to push
		}
		return err
	}
}
