package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// outcome is the result of any command that withHistory runs.
type outcome interface {
	// IsPartial reports whether a fuller source might give another result.
	IsPartial() bool
	Warn(message string)
}

// withHistory calls run with the source of history that --source selects. With auto that is the
// clone and then, if the clone lacked something, the API, so run may be called twice. If the API
// fails as well, the clone's partial result is returned with a warning.
func withHistory[T outcome](ctx context.Context, inv *Invocation, run func(history.Source) (T, error)) (T, error) {
	var none T
	switch {
	case inv.Options.Source == options.SourceGitHub || inv.local == nil && inv.usesAPI():
		if err := inv.requireClient("--source github"); err != nil {
			return none, err
		}
		inv.stage("reading history from GitHub")
		return run(remote.New(inv.Client))
	case inv.local == nil:
		return none, cmp.Or(inv.noLocal, usage.Errorf("no repository is known; give --repo DIR or --github OWNER/NAME"))
	}
	inv.stage("walking history")
	local, localErr := run(inv.local)
	if !inv.usesAPI() || localErr == nil && !local.IsPartial() || localErr != nil && !inv.apiMayHelp(localErr) {
		return local, localErr
	}
	inv.stage("reading from GitHub what the clone lacks")
	fromAPI, err := run(localNamesFirst{remote.New(inv.Client), inv.local})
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
	return none, usage.AsFailure(fmt.Errorf("%w; reading from GitHub instead also failed: %w", localErr, err))
}

// usesAPI reports whether history may come from GitHub. With --source auto it may not if --repo
// names a clone that cannot be opened, unless that is only because its format is unsupported.
func (inv *Invocation) usesAPI() bool {
	excused := inv.noLocal == nil || errors.Is(inv.noLocal, gitrepo.ErrUnsupported) ||
		inv.Options.Repo == "" && errors.Is(inv.noLocal, gitrepo.ErrNoRepository)
	return inv.Client != nil && (inv.Options.Source == options.SourceGitHub || inv.Options.Source == options.SourceAuto && excused)
}

// apiMayHelp reports whether GitHub might supply what the clone lacked. A name that a whole clone
// lacks is probably mistyped, so GitHub is asked about it only if there is a token.
func (inv *Invocation) apiMayHelp(err error) bool {
	return errors.Is(err, history.ErrShallow) || errors.Is(err, history.ErrNoContent) ||
		errors.Is(err, history.ErrNotFound) && inv.env.GitHub.Token != nil
}

// localNamesFirst reads history from the API, but resolves names in the clone first, so that HEAD
// is the commit that is checked out. It asks GitHub for a name if the clone lacks it, or if GitHub
// lacks the commit that it names there.
type localNamesFirst struct {
	history.Remote
	clone history.Source
}

func (c localNamesFirst) Lookup(ctx context.Context, name string) (history.Ref, error) {
	if ref, err := c.clone.Lookup(ctx, name); err == nil {
		if _, err := c.Remote.Lookup(ctx, ref.Hash.String()); !errors.Is(err, history.ErrNotFound) {
			return ref, err
		}
	}
	return c.Remote.Lookup(ctx, name)
}

// windowOptions returns the options for the window. If the listing, which may be nil, says when it
// was printed, that time is the default of --now.
func (inv *Invocation) windowOptions(list *listing.Listing) window.Options {
	o := inv.Options
	stated := o.Now
	if list != nil {
		stated = cmp.Or(stated, list.Printed)
	}
	now := cmp.Or(stated, inv.env.Clock()).UTC().Truncate(time.Second)
	w := window.Options{
		Now: now, Rewind: !stated.IsZero(), Cutoff: o.Cutoff(now),
		Head: o.Head, Start: inv.request.Start, PR: o.PR, Baseline: o.Baseline, EventPull: inv.request.EventPull,
	}
	if inv.local != nil {
		w.Project = inv.local.ProjectName()
	}
	if inv.Client != nil {
		w.Repository = inv.Client.Repository()
	}
	var runs []history.Run // asked for once, though auto may try two sources
	w.SuccessfulRuns = func(ctx context.Context, workflow string) (_ []history.Run, err error) {
		if runs == nil {
			runs, err = inv.successfulRuns(ctx, cmp.Or(workflow, inv.env.Workflow))
		}
		return runs, err
	}
	return w
}

func (inv *Invocation) successfulRuns(ctx context.Context, workflow string) ([]history.Run, error) {
	if err := inv.requireClient("it"); err != nil {
		return nil, err
	}
	if workflow == "" {
		return nil, usage.Errorf("name the workflow, as in --baseline last-success:nightly.yml")
	}
	return inv.Client.SuccessfulRuns(ctx, workflow)
}
