// Package bot answers /perfprune in a comment on an issue or a pull request, for the action and
// the webhook server alike.
//
// It has no storage of its own. A command is finished when its comment has a closing reaction,
// and each step before that is safe to repeat, so a crash or a redelivery does no harm.
//
// It runs commands through app, and may import anything below that.
package bot

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// The reactions that the bot puts on a command. All but started mark it as finished.
const (
	started = "eyes"
	done    = "rocket"
	failed  = "confused"
	denied  = "-1"
)

var closingReactions = map[Status]string{Done: done, Refused: failed, Denied: denied}

func isClosing(reaction string) bool {
	return reaction == done || reaction == failed || reaction == denied
}

// Bot handles comments.
type Bot struct {
	// Env gives the server, the token and the clock.
	Env app.Env
	// Defaults are settings of whoever runs the bot. A comment's options win over them.
	Defaults options.Settings
	// Patience is how long a command waits for earlier ones that are under way on its thread.
	// A caller that orders commands itself needs none.
	Patience time.Duration
}

// Status is what became of a comment.
type Status string

// The statuses.
const (
	Ignored  Status = "ignored"  // it holds no command, or has been deleted
	Repeated Status = "repeated" // its command was finished before
	Denied   Status = "denied"   // its author has no write access
	Refused  Status = "refused"  // the reply says why the command cannot be done
	Done     Status = "done"
)

// Outcome is the result of handling a comment.
type Outcome struct {
	Status Status
	// URL and Markdown are those of the report or the reply, if there is one.
	URL, Markdown string
	// Cause is why the command was refused or denied. It is nil for an author without write access.
	Cause error
}

// IsPermanent reports whether a retry would fail with the same error.
func IsPermanent(err error) bool { return usage.Is(err) || errors.Is(err, githubapi.ErrForbidden) }

// task is the handling of one comment.
type task struct {
	Event
	env      app.Env
	defaults options.Settings
	client   *githubapi.Client
	comment  *document
	patience time.Duration
	polled   int // how often waitForEarlier has polled, over all its calls
}

func (b Bot) newTask(e Event) (t *task, err error) {
	t = &task{Event: e, env: b.Env, defaults: b.Defaults, patience: b.Patience}
	t.env.Repository, t.env.Workflow = e.Repository, "" // the running workflow is the bot's own
	t.client, err = githubapi.New(t.env.GitHub, e.Repository)
	return t, err
}

// Handle carries out the command in a comment, posts the report or a reply, and marks the comment with
// a reaction. A mistake in the command is no error: it gets a reply, and the status Refused. After an
// error the command is not finished, and Handle may be called again.
func (b Bot) Handle(ctx context.Context, e Event) (Outcome, error) {
	t, err := b.newTask(e)
	if err != nil {
		return Outcome{}, err
	}
	t.comment = parseDocument(e.Body)
	if len(t.comment.commandLines()) == 0 {
		return Outcome{Status: Ignored}, nil
	}
	return t.runIfAllowed(ctx, func() (Outcome, error) {
		if err := t.client.React(ctx, t.Comment, started); err != nil {
			return Outcome{}, err
		}
		return t.run(ctx)
	})
}

// Abandon gives up on a command that Handle keeps failing on. It posts a reply that gives the cause,
// and marks the command as finished.
func (b Bot) Abandon(ctx context.Context, e Event, cause error) (Outcome, error) {
	t, err := b.newTask(e)
	if err != nil {
		return Outcome{}, err
	}
	return t.runIfAllowed(ctx, func() (Outcome, error) {
		return Outcome{}, usage.Errorf("this command could not be finished (%.400s); post it again to retry", cause.Error())
	})
}

// IsFinished reports whether a comment has a closing reaction, or is gone.
func (b Bot) IsFinished(ctx context.Context, e Event) (bool, error) {
	t, err := b.newTask(e)
	if err != nil {
		return false, err
	}
	reactions, err := t.client.OwnReactions(ctx, e.Comment)
	if errors.Is(err, githubapi.ErrNoComment) {
		return true, nil
	}
	return slices.ContainsFunc(reactions, isClosing), err
}

// runIfAllowed runs work if the command is still open and its author has write access. It turns
// a permanent error into a reply, and then closes the command with a reaction.
func (t *task) runIfAllowed(ctx context.Context, work func() (Outcome, error)) (Outcome, error) {
	outcome, err := t.checkAllowed(ctx)
	if err == nil && outcome.Status == "" {
		outcome, err = work()
		if IsPermanent(err) {
			outcome, err = t.refuse(ctx, err)
		}
	}
	if err == nil && closingReactions[outcome.Status] != "" {
		err = t.client.React(ctx, t.Comment, closingReactions[outcome.Status])
	}
	if errors.Is(err, githubapi.ErrNoComment) {
		return Outcome{Status: Ignored}, nil
	}
	return outcome, err
}

// checkAllowed returns an Outcome with no Status if the command may run. The Status is Repeated if the
// command is already finished, and Denied if its author has no write access.
func (t *task) checkAllowed(ctx context.Context) (Outcome, error) {
	reactions, err := t.client.OwnReactions(ctx, t.Comment)
	if err != nil || slices.ContainsFunc(reactions, isClosing) {
		return Outcome{Status: Repeated}, err
	}
	t.env.GitHub.Login, err = t.client.Login(ctx) // so that later clients need not ask
	if err != nil {
		return Outcome{}, err
	}
	allowed, err := t.client.CanWrite(ctx, t.Author)
	switch {
	case err != nil && !IsPermanent(err):
		return Outcome{}, err
	case !allowed:
		return Outcome{Status: Denied, Cause: err}, nil
	}
	return Outcome{}, nil
}

// run parses the command and carries it out. Commands that read or write the thread's report first
// wait for earlier ones to finish.
func (t *task) run(ctx context.Context) (Outcome, error) {
	c, err := parseCommand(t.comment.commandLines())
	switch {
	case err != nil:
		return Outcome{}, err
	case c.verb == helpVerb:
		return t.reply(ctx, help())
	case c.verb == acceptVerb:
		return t.accept(ctx)
	}
	if _, err := t.waitForEarlier(ctx); err != nil {
		return Outcome{}, err
	}
	if c.verb == whyVerb {
		return t.why(ctx, c.argument)
	}
	return t.updateReport(ctx, c)
}

// reply posts a comment in answer to the command, and returns the status Done. Its marker holds the
// command's ID, so a retry edits that comment and does not post another.
func (t *task) reply(ctx context.Context, markdown string) (Outcome, error) {
	marker := githubapi.Marker("reply", strconv.FormatInt(t.Comment, 10)) + "\n"
	comment, err := t.client.Upsert(ctx, t.Thread, marker, marker+markdown)
	return Outcome{Status: Done, URL: comment.URL, Markdown: markdown}, err
}

// refuse posts a reply that explains cause, and returns the status Refused. The error is set only if
// posting fails.
func (t *task) refuse(ctx context.Context, cause error) (Outcome, error) {
	outcome, err := t.reply(ctx, errorReply(cause))
	outcome.Status, outcome.Cause = Refused, cause
	return outcome, err
}
