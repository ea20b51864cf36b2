// Package branch keeps a store on a branch of a git remote, by synchronising the branch with a
// store in a local folder. Jobs read and write the folder, so a push that fails loses nothing.
//
// Each job has a file of its own, so merging two jobs' work never conflicts. A push adds one
// commit on top of the branch's tip, and is never forced. The package imports store for the
// layout, and talks to the remote through go-git.
package branch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
)

// Prefix marks the name of a store as a branch, as in "branch:perf-results".
const Prefix = "branch:"

const (
	// maxFailures is how often a transfer may fail, and maxRaces how often other jobs may push
	// first. Each race has a winner, so the second limit is also the size of a matrix that is safe.
	maxFailures, maxRaces = 3, 50
	// transferTimeout keeps a silent server from using up the rest of a job's time.
	transferTimeout = 5 * time.Minute
)

// ErrForbidden is wrapped by the errors of a server that refuses the credentials.
var ErrForbidden = errors.New("access was refused")

// Config names a branch and its local folder.
type Config struct {
	// URL is the remote's address or path, without credentials.
	URL string
	// User and Token, if either is set, are sent with requests to an http or https URL, and not
	// across redirects. GitHub needs no User.
	User, Token string
	// Name is the branch, without refs/heads/.
	Name string
	// Dir is the local folder. It is made a store if it is not one.
	Dir string
	// Pause is the longest wait before the first retry. Zero means half a second.
	Pause time.Duration
}

// Branch is a branch and a folder that Pull has brought up to date with it. Push may be called
// concurrently.
type Branch struct {
	config Config
	remote *remote

	mu  sync.Mutex
	tip tip // as last seen
}

// CheckName returns an error unless git accepts name for a branch.
func CheckName(name string) error {
	if strings.HasPrefix(name, "refs/") || name == "HEAD" || plumbing.NewBranchReferenceName(name).Validate() != nil {
		return usage.Errorf("%q is not a name for a branch; write it as in %sperf-results", name, Prefix)
	}
	return nil
}

// Pull copies the branch's job files into the folder, and keeps those that have not been pushed
// yet. It refuses a branch that holds anything but a store. A missing branch is an empty store.
func Pull(ctx context.Context, config Config) (*Branch, error) {
	if err := CheckName(config.Name); err != nil {
		return nil, err
	}
	config.Pause = cmp.Or(config.Pause, 500*time.Millisecond)
	remote, err := newRemote(config)
	if err != nil {
		return nil, err
	}
	b := &Branch{config: config, remote: remote}
	if err := store.Create(config.Dir); err != nil {
		return nil, err
	}
	err = b.withRetries(ctx, b.pull)
	switch {
	case err == nil:
		return b, nil
	case usage.Is(err) || ctx.Err() != nil:
		return nil, err
	case errors.Is(err, ErrForbidden):
		return nil, fmt.Errorf("cannot read the branch %s of %s: %w; set GH_TOKEN to a token with `contents: read`", config.Name, config.URL, err)
	}
	return nil, fmt.Errorf("cannot read the branch %s of %s: %w", config.Name, config.URL, err)
}

// Exists reports whether the remote had the branch when it was last asked.
func (b *Branch) Exists() bool { return !b.tip.commit.IsZero() }

// CheckAccess asks whether the server would let this job push, without pushing. It returns nil
// unless the answer is a clear no.
func (b *Branch) CheckAccess(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	_, err := b.remote.tipForPush(ctx)
	if err := b.remote.cleanError(err); errors.Is(err, ErrForbidden) {
		return fmt.Errorf("this job will not be able to push its results to the branch %s: %w; %s", b.config.Name, err, adviceOnAccess)
	}
	return nil
}

const adviceOnAccess = "give the job `permissions: contents: write`, or set GH_TOKEN to a token that has it"

// Push commits the folder's new and changed job files to the branch, which it creates if need be.
// If another job has pushed since Pull, that job's files are pulled and kept. It does nothing if no
// file has changed. Its error tells the user what to do, and where the results still are.
func (b *Branch) Push(ctx context.Context) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	stale := false
	err := b.withRetries(ctx, func(ctx context.Context, local *folder) error {
		if stale {
			if err := b.pull(ctx, local); err != nil {
				return err
			}
		}
		stale = true // a retry must pull first, as even a failed push may have arrived
		return b.push(ctx, local)
	})
	if err == nil {
		return nil
	}
	advice := "check that the server can be reached"
	switch {
	case errors.Is(err, ErrForbidden):
		advice = adviceOnAccess
	case errors.As(err, new(*rejectedError)):
		advice = "check that no rule or hook protects the branch"
	case usage.Is(err):
		advice = "rename that branch to keep using this name"
	}
	return fmt.Errorf("cannot push the results to the branch %s of %s: %w; %s. They are still in %s, and the next job that has that folder will push them",
		b.config.Name, b.config.URL, err, advice, b.config.Dir)
}

// errRace says that another job moved the branch first.
var errRace = errors.New("other jobs keep pushing first")

// withRetries locks the folder, and calls transfer until it succeeds, with a random pause between
// tries. It gives up after maxFailures errors or maxRaces lost races, and at once on a usage error,
// refused credentials or the end of ctx.
func (b *Branch) withRetries(ctx context.Context, transfer func(context.Context, *folder) error) error {
	local, err := lockFolder(ctx, b.config.Dir)
	if err != nil {
		return err
	}
	defer local.unlock()
	for failures, races := 0, 0; ; {
		limited, cancel := context.WithTimeout(ctx, transferTimeout)
		err := b.remote.cleanError(transfer(limited, local))
		cancel()
		switch {
		case err == nil || usage.Is(err) || errors.Is(err, ErrForbidden) || ctx.Err() != nil:
			return err
		case errors.Is(err, errRace):
			races++
		default:
			failures++
		}
		if failures == maxFailures || races == maxRaces {
			return err
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(rand.N(b.config.Pause * time.Duration(min(failures+races, 8)))):
		}
	}
}

// pull fetches the branch, updates b.tip, and merges the branch's job files into the folder.
func (b *Branch) pull(ctx context.Context, local *folder) error {
	objects, commit, err := b.remote.fetch(ctx)
	if err != nil {
		return err
	}
	defer objects.close()
	b.tip, err = readTip(objects, commit, Prefix+b.config.Name)
	if err != nil {
		return err
	}
	if len(b.tip.top) == 0 {
		// The branch is missing or empty, so the folder may be the only copy. Mark all of it as not pushed.
		return local.saveSynced(nil)
	}
	return local.merge(b.tip.jobHashes(), objects.read)
}

// push makes one try at committing and pushing the changed job files. The first commit also has the
// store's marker and README.
func (b *Branch) push(ctx context.Context, local *folder) error {
	changed, err := local.changedJobs()
	if err != nil || len(changed) == 0 {
		return err
	}
	others := map[string][]byte{}
	if len(b.tip.top) == 0 {
		for _, name := range []string{store.MarkerFile, store.ReadmeFile} {
			others[name], err = os.ReadFile(filepath.Join(b.config.Dir, name))
			if err != nil {
				return err
			}
		}
	}
	next, pack, err := b.tip.add(others, changed)
	if err != nil {
		return err
	}
	if err := b.remote.push(ctx, b.tip.commit, next.commit, pack); err != nil {
		return err
	}
	b.tip = next
	return local.markSynced(changed)
}
