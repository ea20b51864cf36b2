package action

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/bot"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// botPatience is how long a command waits for earlier ones on its thread. A workflow's concurrency
// group cannot do this, because it cancels all waiting runs but one.
const botPatience = 2 * time.Minute

// answerComment runs the bot on an issue_comment event, and writes the result to the log and the
// summary. It sets only the output comment-url, so that a commenter cannot queue commits for a
// later step. A commenter's mistake does not fail the job.
func (s *step) answerComment(ctx context.Context) error {
	defaults, err := s.botDefaults()
	if err != nil {
		return err
	}
	event, err := bot.ParseEvent(s.event.payload)
	if err != nil {
		return err
	}
	outcome := bot.Outcome{Status: bot.Ignored}
	if event != nil {
		outcome, err = bot.Bot{Env: s.env, Defaults: defaults, Patience: botPatience}.Handle(ctx, *event)
	}
	if err != nil {
		return fmt.Errorf("the command is not finished; re-run this job to try it again: %w", err)
	}
	if outcome.Cause != nil {
		s.annotate("warning", outcome.Cause.Error())
	}
	if outcome.URL != "" {
		s.setOutput("comment-url", outcome.URL)
	}
	s.log(botEndings[outcome.Status])
	s.setSummary(cmp.Or(outcome.Markdown, botEndings[outcome.Status]+"\n"))
	return nil
}

var botEndings = map[bot.Status]string{
	bot.Ignored:  "The event is not a person's new comment with a command.",
	bot.Repeated: "The command had already been carried out.",
	bot.Denied:   "The command was not run: only people with write access may give one.",
	bot.Refused:  "The command cannot be done, and the reply says why.",
	bot.Done:     "The command is done.",
}

// botDefaults returns the step's inputs as the default settings of the bot's commands. It returns a
// usage error for an input that the bot would ignore.
func (s *step) botDefaults() (options.Settings, error) {
	in, err := s.readInputs()
	if err != nil {
		return nil, err
	}
	unfit := func(name string) error {
		return usage.Errorf("%s has no meaning on issue_comment, where the action is the bot; remove it, or use another event", name)
	}
	switch {
	case in.command != options.Prune:
		return nil, unfit("`command: " + string(in.command) + "`")
	case in.listing != "":
		return nil, unfit("listing")
	}
	for _, option := range options.For(options.Prune) {
		given := in.settings[option.Name] != nil || in.declined[option.Name]
		if given && !option.Is(options.InComment) && !slices.Contains([]string{"config", "comment-key"}, option.Name) {
			return nil, unfit(option.Name)
		}
	}
	return in.settings, nil
}
