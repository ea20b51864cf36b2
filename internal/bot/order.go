package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
)

// laterCommand returns the URL of a later comment whose command has already written the thread's
// report, or "" if there is none.
func (t *task) laterCommand(ctx context.Context) (string, error) {
	isLater := func(c githubapi.Post) bool { return c.ID > t.Comment }
	isDone := func(reactions []string) bool { return slices.Contains(reactions, done) }
	later, err := t.findReportCommand(ctx, isLater, isDone)
	return later.URL, err
}

// waitForEarlier waits while an earlier command on the thread is running, and reports whether
// it waited. It gives up after t.patience, since that command may have crashed.
func (t *task) waitForEarlier(ctx context.Context) (waited bool, err error) {
	const polls, recent = 20, 15 * time.Minute
	isEarlier := func(c githubapi.Post) bool { return c.ID < t.Comment && t.env.Clock().Sub(c.Created) < recent }
	isRunning := func(reactions []string) bool {
		return slices.Contains(reactions, started) && !slices.ContainsFunc(reactions, isClosing)
	}
	for ; t.patience > 0 && t.polled < polls; t.polled++ {
		earlier, err := t.findReportCommand(ctx, isEarlier, isRunning)
		if earlier.ID == 0 {
			return waited, err
		}
		select {
		case <-ctx.Done():
			return waited, ctx.Err()
		case <-time.After(t.patience / polls):
			waited = true
		}
	}
	return waited, nil
}

// findReportCommand returns the newest comment on the thread whose command writes the report and that
// passes both tests, or the zero Post. WantReactions is given the bot's reactions to the comment.
func (t *task) findReportCommand(ctx context.Context, wantPost func(githubapi.Post) bool, wantReactions func([]string) bool) (githubapi.Post, error) {
	posts, err := t.client.Posts(ctx, t.Thread)
	for _, post := range slices.Backward(posts) {
		if !wantPost(post) || !setsReport(post) {
			continue
		}
		reactions, err := t.client.OwnReactions(ctx, post.ID)
		if err != nil && !errors.Is(err, githubapi.ErrNoComment) {
			return githubapi.Post{}, err
		}
		if wantReactions(reactions) {
			return post, nil
		}
	}
	return githubapi.Post{}, err
}

func setsReport(post githubapi.Post) bool {
	if !mayCommand(post.Author, post.Body) {
		return false
	}
	lines := parseDocument(post.Body).commandLines()
	if len(lines) == 0 {
		return false
	}
	c, err := parseCommand(lines)
	return err == nil && c.writesReport()
}
