package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// outcome is a result that knows whether its source was enough.
type outcome interface {
	// IsPartial reports whether a fuller source might give another result.
	IsPartial() bool
	Warn(message string)
}

// withHistory runs the rules on the source that --source asks for. With auto that is the clone
// and then, if it was not enough, the API. When the API fails as well, the clone's answer stands.
func withHistory[T outcome](ctx context.Context, j *Job, run func(history.Source) (T, error)) (T, error) {
	var none T
	switch {
	case j.Options.Source == options.SourceGitHub || j.local == nil && j.usesAPI():
		if err := j.needClient("--source github"); err != nil {
			return none, err
		}
		j.stage("reading history from GitHub")
		return run(remote.New(j.Client))
	case j.local == nil:
		return none, cmp.Or(j.noLocal, usage.Errorf("no repository is known; give --repo DIR or --github OWNER/NAME"))
	}
	j.stage("walking history")
	local, localErr := run(j.local)
	if !j.usesAPI() || localErr == nil && !local.IsPartial() || localErr != nil && !j.apiMayHelp(localErr) {
		return local, localErr
	}
	j.stage("reading from GitHub what the clone lacks")
	fromAPI, err := run(cloneNames{remote.New(j.Client), j.local})
	switch {
	case err == nil || ctx.Err() != nil:
		return fromAPI, err
	case localErr == nil:
		local.Warn(fmt.Sprintf("GitHub could not supply what the clone lacks: %v", err))
		return local, nil
	case errors.Is(localErr, history.ErrNotFound):
		return none, localErr
	case usage.Is(err):
		return none, err
	}
	return none, usage.AsFailure(fmt.Errorf("%w; GitHub could not stand in: %w", localErr, err))
}

// usesAPI reports whether history may come from GitHub. With --source auto it may not if --repo
// names a clone that cannot be opened, unless that is only because its format is unsupported.
func (j *Job) usesAPI() bool {
	excused := j.noLocal == nil || errors.Is(j.noLocal, gitrepo.ErrUnsupported) ||
		j.Options.Repo == "" && errors.Is(j.noLocal, gitrepo.ErrNoRepository)
	return j.Client != nil && (j.Options.Source == options.SourceGitHub || j.Options.Source == options.SourceAuto && excused)
}

// apiMayHelp reports whether GitHub might supply what the clone lacked. A name that a whole clone
// lacks is probably mistyped, so GitHub is asked about it only if there is a token.
func (j *Job) apiMayHelp(err error) bool {
	return errors.Is(err, history.ErrBeyondEdge) || errors.Is(err, history.ErrNoContent) ||
		errors.Is(err, history.ErrNotFound) && j.env.GitHub.Token != nil
}

// cloneNames is the API's history, but resolves names in the clone first, so that HEAD is what is
// checked out.
type cloneNames struct {
	history.Remote
	clone history.Source
}

func (c cloneNames) Lookup(ctx context.Context, name string) (history.Ref, error) {
	if ref, err := c.clone.Lookup(ctx, name); err == nil {
		if _, err := c.Remote.Lookup(ctx, ref.Hash.String()); !errors.Is(err, history.ErrNotFound) {
			return ref, err
		}
	}
	return c.Remote.Lookup(ctx, name)
}

// windowOptions returns the options for the window. Printed is when the listing was printed, or zero.
func (j *Job) windowOptions(printed time.Time) window.Options {
	o := j.Options
	stated := cmp.Or(o.Now, printed)
	now := cmp.Or(stated, j.env.Clock()).UTC().Truncate(time.Second)
	w := window.Options{
		Now: now, Rewind: !stated.IsZero(), Cutoff: o.Cutoff(now),
		Head: o.Head, Start: j.request.Start, PR: o.PR, Baseline: o.Baseline, EventPull: j.request.EventPull,
	}
	if j.local != nil {
		w.Project = projectName(j.local)
	}
	if j.Client != nil {
		w.Repository = j.Client.Repository()
	}
	var runs []history.Run // asked for once, though auto may try two sources
	w.SuccessfulRuns = func(ctx context.Context, workflow string) (_ []history.Run, err error) {
		if runs == nil {
			runs, err = j.successfulRuns(ctx, cmp.Or(workflow, j.env.Workflow))
		}
		return runs, err
	}
	return w
}

// projectName returns the last part of a clone's origin URL or, if it has none, of its folder.
func projectName(clone *gitrepo.Repo) string {
	location := strings.TrimRight(filepath.ToSlash(cmp.Or(clone.OriginURL(), clone.Root())), "/")
	return strings.TrimSuffix(location[strings.LastIndexAny(location, "/:")+1:], ".git")
}

func (j *Job) successfulRuns(ctx context.Context, workflow string) ([]history.Run, error) {
	if err := j.needClient("it"); err != nil {
		return nil, err
	}
	if workflow == "" {
		return nil, usage.Errorf("name the workflow, as in --baseline last-success:nightly.yml")
	}
	return j.Client.SuccessfulRuns(ctx, workflow)
}
