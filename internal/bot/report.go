package bot

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
)

// startPrune prepares a prune that reads history through the API and the config file from the default
// branch. On a pull request it sets --pr. The caller must close the result.
func (t *task) startPrune(ctx context.Context, settings options.Settings) (*app.Invocation, error) {
	fixed := options.Settings{"source": {options.SourceGitHub}}
	if t.IsPull {
		fixed["pr"] = []string{strconv.Itoa(t.Thread)}
	}
	return app.Start(ctx, t.env, app.Request{
		Command: options.Prune, Settings: fixed.Over(settings.Over(t.defaults)), NoCheckout: true, DefaultBranchConfig: true,
	})
}

// fetchReport fetches the thread's report comment, and decodes the state hidden in it. The comment is
// nil if there is no report, and the state is nil if the report has none. A state that is damaged, or
// is from a newer perfprune, is a usage error.
func (t *task) fetchReport(ctx context.Context, inv *app.Invocation) (*githubapi.Comment, *state, error) {
	marker := inv.Marker()
	comment, err := t.client.FindComment(ctx, t.Thread, marker)
	if comment == nil {
		return nil, nil, err
	}
	s, err := decodeState(strings.TrimSpace(strings.TrimPrefix(comment.Body, marker)))
	return comment, s, err
}

// updateReport prunes the listing, and posts or edits the thread's report. If it finds an earlier
// command still running afterwards, it waits for that one and starts again.
func (t *task) updateReport(ctx context.Context, c command) (Outcome, error) {
	inv, err := t.startPrune(ctx, c.settings)
	if err != nil {
		return Outcome{}, err
	}
	defer inv.Close()
	s, err := t.chooseListing(ctx, inv, c)
	if err != nil {
		return Outcome{}, err
	}
	result, err := t.prune(ctx, inv, s)
	if err != nil {
		return Outcome{}, err
	}
	if t.listsCommits(ctx, t.comment.remarks()) && !s.Fenced && c.argument == "" {
		result.Warn("the command's comment names commits outside a fenced block; put them in one to have them pruned")
	}
	waited, err := t.waitForEarlier(ctx)
	switch {
	case err != nil:
		return Outcome{}, err
	case waited: // an earlier command started late, and may have changed the listing
		return t.updateReport(ctx, c)
	}
	return t.publish(ctx, inv, result, c.settings)
}

// publish posts or edits the report, with the hidden state that later commands read. If a later
// command has already written the report, it leaves that alone and posts a reply that says so.
func (t *task) publish(ctx context.Context, inv *app.Invocation, result pruned, settings options.Settings) (Outcome, error) {
	// Storing the time lets a later "why" reproduce this report's window.
	pinned := options.Settings{"now": {result.Now.Format(time.RFC3339)}}
	hidden, err := state{Options: pinned.Over(settings), Listing: result.from}.encode()
	if err != nil {
		return Outcome{}, err
	}
	later, err := t.laterCommand(ctx)
	switch {
	case err != nil:
		return Outcome{}, err
	case later != "":
		return t.reply(ctx, fmt.Sprintf("**perfprune:** [a later command](%s) has set the report already. To apply this one, post it again.\n", later))
	}
	result.footer = t.footer(result.from, settings)
	url, err := inv.Comment(ctx, t.Thread, result, hidden)
	return Outcome{Status: Done, URL: url, Markdown: result.Markdown(githubapi.MaxCommentBytes)}, err
}

// chooseListing returns the listing that the comment gives, else the one that the existing report was
// made from, else the thread's. A report with damaged state is an error unless the comment gives a
// listing, and one from a newer perfprune always is.
func (t *task) chooseListing(ctx context.Context, inv *app.Invocation, c command) (chosenListing, error) {
	s, given, err := t.listingInComment(ctx, c)
	if err != nil {
		return s, err
	}
	_, stored, err := t.fetchReport(ctx, inv)
	switch {
	case given && (err == nil || errors.Is(err, errDamagedState)):
		return s, nil
	case err != nil:
		return s, err
	case stored != nil && stored.Listing != location{}:
		return chosenListing{location: stored.Listing}, nil
	}
	return t.listingInThread(ctx)
}

// pruned is a result together with the location of its listing.
type pruned struct {
	*app.Pruned
	from   location
	footer string
}

func (p pruned) Markdown(limit int) string { return p.Pruned.Markdown(limit-len(p.footer)) + p.footer }

// prune opens the listing and prunes it. If a guessed listing has no commits, it prunes history
// instead, with a warning.
func (t *task) prune(ctx context.Context, inv *app.Invocation, s chosenListing) (pruned, error) {
	input, err := t.open(ctx, s)
	if err != nil {
		return pruned{}, err
	}
	defer input.Close()
	result, err := inv.Prune(ctx, input)
	switch {
	case !errors.Is(err, listing.ErrNoEntries):
		return pruned{Pruned: result, from: s.location}, err
	case !s.guessed:
		return pruned{}, noEntries(t.name(s.location))
	}
	result, err = inv.Prune(ctx, nil)
	if err == nil {
		result.Warn(t.name(s.location) + ", which this thread links to, lists no commits, so they come from history")
	}
	return pruned{Pruned: result}, err
}

func (t *task) footer(from location, settings options.Settings) string {
	origin := t.name(from)
	if !from.isHistory() && from != t.threadLocation() {
		origin = fmt.Sprintf("[%s](%s)", origin, t.address(from))
	}
	if len(settings) > 0 {
		origin += ", with " + report.Code(formatSettings(settings))
	}
	return "\n<sub>Made from " + origin + ". Ask about a verdict with `/perfprune why #N`, or see `/perfprune help`.</sub>\n"
}
