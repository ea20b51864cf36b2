package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// checkout is a scratch folder that holds one commit at a time. Files that git ignores stay when
// it moves to another commit, so that builds are incremental.
type checkout struct {
	dir      string
	git      *git
	userRepo *userRepo

	commit string // empty if the folder does not exist
	// repositories are the folders of the top repository and of its submodules.
	repositories []string
	// reused is set if the folder has held another commit.
	reused  bool
	written time.Time // when git last wrote files
	// builtProgram is the path of the benchmark's program, if the build of this commit made it.
	builtProgram string
	// prepared has the files that git and the build wrote, and byRuns those that runs added.
	prepared, byRuns stamps
}

// remove deletes the checkout's folder, and resets c so that it can hold another commit.
func (c *checkout) remove() error {
	*c = checkout{dir: c.dir, git: c.git, userRepo: c.userRepo}
	return removeAll(c.dir)
}

// checkOut writes a commit's files, with its submodules. If that fails in a folder that was used
// before, it deletes the folder and tries once more. If the clone lacks the commit, the error says
// how to fetch it.
func (c *checkout) checkOut(ctx context.Context, commit string) error {
	err := c.update(ctx, commit)
	if err != nil && c.commit != "" && ctx.Err() == nil {
		// A build or a run may have damaged the repository, so start again from nothing.
		if err := c.remove(); err != nil {
			return err
		}
		err = c.update(ctx, commit)
	}
	switch {
	case err == nil:
		c.commit, c.written = commit, time.Now()
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case len(c.repositories) > 0 || !exists(filepath.Join(c.dir, ".git", "objects")) || c.userRepo.hasCommit(ctx, c.git, c.dir, commit):
		return fmt.Errorf("cannot check out %.10s: %w", commit, err)
	case len(c.userRepo.shallow) > 0:
		return fmt.Errorf("commit %.10s is not in this shallow clone; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`", commit)
	}
	return fmt.Errorf("commit %.10s is not in this clone; run `git fetch origin %[1]s`", commit)
}

// update switches the checkout to a commit, and creates its repository if need be. Untracked files of
// the previous commit are removed; ignored ones usually stay, for an incremental build.
func (c *checkout) update(ctx context.Context, commit string) error {
	var clean []string
	if c.commit != "" && c.commit != commit {
		clean = []string{"clean", "-ffdq"}
		if time.Since(c.written) < 2*time.Second {
			// Tools that compare times in whole seconds, as Python's bytecode cache does, could
			// miss the change. A build this quick loses little by starting again.
			clean = append(clean, "-x")
		}
		if c.builtProgram != "" {
			// If the next build does not make the program, this one must not be measured instead.
			if err := os.RemoveAll(c.builtProgram); err != nil {
				return err
			}
		}
		c.reused, c.builtProgram = true, ""
	}
	c.repositories = nil
	if !exists(filepath.Join(c.dir, ".git")) {
		if err := c.userRepo.initRepository(ctx, c.git, c.dir); err != nil {
			return err
		}
	}
	return c.updateRepository(ctx, c.userRepo, c.dir, commit, clean)
}

// updateRepository checks out a commit in one repository, runs the git clean command if there is
// one, and does the same in each submodule.
func (c *checkout) updateRepository(ctx context.Context, s *userRepo, dir, commit string, clean []string) error {
	if err := c.git.download(ctx, dir, s.access, "checkout", "--quiet", "--force", "--detach", commit); err != nil {
		return err
	}
	c.repositories = append(c.repositories, dir)
	if clean != nil {
		if _, err := c.git.run(ctx, dir, nil, clean...); err != nil {
			return err
		}
	}
	submodules, err := listSubmodules(ctx, c.git, dir)
	if err != nil {
		return err
	}
	for _, m := range submodules {
		inner, err := s.submoduleRepo(ctx, c.git, m)
		if err != nil {
			return err
		}
		innerDir := filepath.Join(dir, m.path)
		if objects, _ := os.Readlink(filepath.Join(innerDir, ".git", "objects")); objects != inner.objects {
			if err := removeAll(innerDir); err != nil {
				return err
			}
			if err := inner.initRepository(ctx, c.git, innerDir); err != nil {
				return err
			}
		}
		if err := inner.fetchSubmodule(ctx, c.git, innerDir, m, s.url); err != nil {
			return err
		}
		if err := c.updateRepository(ctx, inner, innerDir, m.commit, clean); err != nil {
			return err
		}
	}
	return nil
}
