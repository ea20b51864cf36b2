package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
)

// laterCommand returns the address of a later command that has set the thread's report, or "".
func (t *task) laterCommand(ctx context.Context) (string, error) {
	later, err := t.rival(ctx,
		func(c githubapi.Post) bool { return c.ID > t.Comment },
		func(reactions []string) bool { return slices.Contains(reactions, done) })
	return later.URL, err
}

// awaitTurn waits while an earlier command on the thread is under way, and reports whether it
// did. One that was left unfinished must not hold up the thread, so patience runs out.
func (t *task) awaitTurn(ctx context.Context) (waited bool, err error) {
	const polls, recent = 20, 15 * time.Minute
	for ; t.patience > 0 && t.polled < polls; t.polled++ {
		earlier, err := t.rival(ctx,
			func(c githubapi.Post) bool { return c.ID < t.Comment && t.env.Clock().Sub(c.Created) < recent },
			func(reactions []string) bool {
				return slices.Contains(reactions, started) && !slices.ContainsFunc(reactions, isClosing)
			})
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

// rival returns the newest chosen command on the thread that sets the report and whose reactions
// from the bot fit, or the zero Post.
func (t *task) rival(ctx context.Context, chosen func(githubapi.Post) bool, fit func(reactions []string) bool) (githubapi.Post, error) {
	posts, err := t.client.Posts(ctx, t.Thread)
	for _, post := range slices.Backward(posts) {
		if !chosen(post) || !setsReport(post) {
			continue
		}
		switch reactions, err := t.client.OwnReactions(ctx, post.ID); {
		case err != nil && !errors.Is(err, githubapi.ErrNoComment):
			return githubapi.Post{}, err
		case fit(reactions):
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
