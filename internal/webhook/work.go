package webhook

import (
	"context"
	"errors"
	"log/slog"
	"runtime/debug"
	"time"

	"github.com/perfprune/perfprune/internal/bot"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/ghapp"
)

var errPanic = errors.New("perfprune has a bug, and the server's log has the details")

// triesWithSameToken is how often a command is refused before its token is replaced. It then
// gets one more try, as the token may have been revoked or lack a permission that was added since.
const triesWithSameToken = 2

// try runs a command once, and logs the outcome. It returns how long the queue should wait before
// another try, or zero for none. After repeated refusals it discards the installation's token. After a
// panic or the last try, it abandons the command with a reply.
func (s *Server) try(c command, failures int) (pause time.Duration) {
	log, began := s.logFor(c), time.Now()
	tokens := s.tokensFor(c)
	outcome, err := s.runGuarded(c, func(ctx context.Context, b bot.Bot) (bot.Outcome, error) { return b.Handle(ctx, c.Event) })
	tries, cause := failures+1, err
	if bot.IsPermanent(err) && tries >= triesWithSameToken {
		tokens.Discard()
	}
	switch {
	case err == nil:
	case errors.Is(err, errPanic) || tries >= s.limits.tries:
		outcome, err = s.runGuarded(c, func(ctx context.Context, b bot.Bot) (bot.Outcome, error) { return b.Abandon(ctx, c.Event, cause) })
	case !bot.IsPermanent(err) || tries <= triesWithSameToken:
		pause = min(s.limits.firstWait<<min(failures, 20), s.limits.longestWait)
		log.Warn("command failed", "error", err, "tries", tries, "retry_in", pause.String())
		return pause
	}
	if err == nil || bot.IsPermanent(err) || errors.Is(err, errPanic) {
		s.settled.add(c.delivery) // after any other error, a sweep finds the command again
	}
	if err != nil {
		log.Error("command left unfinished", "error", err, "tries", tries)
		return 0
	}
	if outcome.Cause != nil {
		log = log.With("cause", outcome.Cause)
	}
	log.Info("command finished", "status", outcome.Status, "url", outcome.URL, "tries", tries, "seconds", time.Since(began).Seconds())
	return 0
}

func (s *Server) tokensFor(c command) *ghapp.Tokens {
	return s.app.Tokens(ghapp.Scope{Installation: c.Installation, Repository: c.Repository, RepositoryID: c.RepositoryID})
}

func (s *Server) logFor(c command) *slog.Logger {
	return s.log.With("delivery", c.delivery, "repository", c.Repository, "thread", c.Thread, "comment", c.Comment, "author", c.Author)
}

// runGuarded runs work with a bot for the command's installation, under a timeout, and turns a panic
// into errPanic. A shutdown does not cancel it.
func (s *Server) runGuarded(c command, work func(context.Context, bot.Bot) (bot.Outcome, error)) (_ bot.Outcome, err error) {
	defer func() {
		if failure := recover(); failure != nil {
			s.logFor(c).Error("panic", "value", failure, "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), s.limits.commandTimeout)
	defer cancel()
	b, err := s.botFor(ctx, c)
	if err != nil {
		return bot.Outcome{}, err
	}
	return work(ctx, b)
}

// botFor returns the bot, signed in to a command's installation.
func (s *Server) botFor(ctx context.Context, c command) (bot.Bot, error) {
	env, log := s.env, s.logFor(c)
	env.GitHub.Token = s.tokensFor(c)
	env.GitHub.Notify = func(message string) { log.Info("waiting for GitHub", "reason", message) }
	if s.login.Load() == nil { // it is the same in every installation
		client, err := githubapi.New(env.GitHub, c.Repository)
		if err != nil {
			return bot.Bot{}, err
		}
		login, err := client.Login(ctx)
		if err != nil {
			return bot.Bot{}, err
		}
		s.login.Store(&login)
	}
	env.GitHub.Login = *s.login.Load()
	return bot.Bot{Env: env}, nil
}
