// Package bot answers /perfprune in a comment on an issue or a pull request, for the action and
// the webhook server alike.
//
// It keeps nothing: GitHub is the record. A command is finished when it has a closing reaction,
// and each step before that may be repeated, so a crash or a redelivery does no harm.
package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// The reactions. All but the first close a command.
const (
	started = "eyes"
	done    = "rocket"
	failed  = "confused"
	denied  = "-1"
)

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

// Outcome is the end of a command.
type Outcome struct {
	Status Status
	// URL and Markdown are those of the report or the reply, if there is one.
	URL, Markdown string
	// Cause is why the command was refused or denied, if an error was.
	Cause error
}

// IsPermanent reports whether another try would end in the same error.
func IsPermanent(err error) bool { return usage.Is(err) || errors.Is(err, githubapi.ErrForbidden) }

// task is the handling of one comment.
type task struct {
	Event
	env      app.Env
	defaults options.Settings
	client   *githubapi.Client
	comment  *document
	patience time.Duration
	polled   int // times, of those that patience allows
}

func (b Bot) newTask(e Event) (t *task, err error) {
	t = &task{Event: e, env: b.Env, defaults: b.Defaults, patience: b.Patience}
	t.env.Repository, t.env.Workflow = e.Repository, "" // the running workflow is the bot's own
	t.client, err = githubapi.New(t.env.GitHub, e.Repository)
	return t, err
}

// Handle carries out a comment's command. After an error the command is not finished, and Handle
// may be called again.
func (b Bot) Handle(ctx context.Context, e Event) (Outcome, error) {
	t, err := b.newTask(e)
	if err != nil {
		return Outcome{}, err
	}
	if t.comment = parseDocument(e.Body); len(t.comment.commandLines()) == 0 {
		return Outcome{Status: Ignored}, nil
	}
	return t.attend(ctx, func() (Outcome, error) {
		if err := t.client.React(ctx, t.Comment, started); err != nil {
			return Outcome{}, err
		}
		return t.run(ctx)
	})
}

// Abandon closes a command that Handle keeps failing on, with a reply that gives the cause.
func (b Bot) Abandon(ctx context.Context, e Event, cause error) (Outcome, error) {
	t, err := b.newTask(e)
	if err != nil {
		return Outcome{}, err
	}
	return t.attend(ctx, func() (Outcome, error) {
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

// attend does work for an open command of someone with write access, and then closes it.
func (t *task) attend(ctx context.Context, work func() (Outcome, error)) (Outcome, error) {
	outcome, err := t.admit(ctx)
	if err == nil && outcome.Status == "" {
		if outcome, err = work(); IsPermanent(err) {
			outcome, err = t.refuse(ctx, err)
		}
	}
	if closing := map[Status]string{Done: done, Refused: failed, Denied: denied}[outcome.Status]; err == nil && closing != "" {
		err = t.client.React(ctx, t.Comment, closing)
	}
	if errors.Is(err, githubapi.ErrNoComment) {
		return Outcome{Status: Ignored}, nil
	}
	return outcome, err
}

// admit returns no status for a command that may go ahead.
func (t *task) admit(ctx context.Context) (Outcome, error) {
	reactions, err := t.client.OwnReactions(ctx, t.Comment)
	if err != nil || slices.ContainsFunc(reactions, isClosing) {
		return Outcome{Status: Repeated}, err
	}
	if t.env.GitHub.Login, err = t.client.Login(ctx); err != nil {
		return Outcome{}, err
	}
	switch allowed, err := t.client.CanWrite(ctx, t.Author); {
	case err != nil && !IsPermanent(err):
		return Outcome{}, err
	case !allowed:
		return Outcome{Status: Denied, Cause: err}, nil
	}
	return Outcome{}, nil
}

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
	if _, err := t.awaitTurn(ctx); err != nil {
		return Outcome{}, err
	}
	if c.verb == whyVerb {
		return t.why(ctx, c.argument)
	}
	return t.report(ctx, c)
}

// reply answers the command. The marker names it, so a second try finds the first reply.
func (t *task) reply(ctx context.Context, markdown string) (Outcome, error) {
	marker := fmt.Sprintf("%sreply:%d -->\n", ownPrefix, t.Comment)
	comment, err := t.client.Upsert(ctx, t.Thread, marker, marker+markdown)
	return Outcome{Status: Done, URL: comment.URL, Markdown: markdown}, err
}

func (t *task) refuse(ctx context.Context, cause error) (Outcome, error) {
	outcome, err := t.reply(ctx, mistake(cause))
	outcome.Status, outcome.Cause = Refused, cause
	return outcome, err
}
