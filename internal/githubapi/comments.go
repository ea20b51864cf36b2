package githubapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
)

// MaxCommentBytes is the size of the largest comment that GitHub is sure to take.
const MaxCommentBytes = 65536

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID        int64
	URL, Body string
}

func commentOf(c *github.IssueComment) Comment {
	return Comment{ID: c.GetID(), URL: c.GetHTMLURL(), Body: c.GetBody()}
}

// FindComment returns the oldest comment on an issue or pull request that the token's owner
// wrote and that starts with marker, or nil.
func (c *Client) FindComment(ctx context.Context, thread int, marker string) (*Comment, error) {
	own, err := c.ownComments(ctx, c.readingComments(thread), thread, marker)
	if len(own) == 0 {
		return nil, err
	}
	return &own[0], nil
}

// ownComments returns the token's comments that start with marker, oldest first.
func (c *Client) ownComments(ctx context.Context, t Task, thread int, marker string) ([]Comment, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return nil, err
	}
	posts, err := c.posts(ctx, t, thread)
	if err != nil {
		return nil, err
	}
	var own []Comment
	for _, post := range posts {
		if strings.EqualFold(post.Author, login) && strings.HasPrefix(post.Body, marker) {
			own = append(own, post.Comment)
		}
	}
	slices.SortFunc(own, func(a, b Comment) int { return cmp.Compare(a.ID, b.ID) })
	// Pages can overlap, and a comment that is listed twice must not be deleted as a duplicate.
	return slices.CompactFunc(own, func(a, b Comment) bool { return a.ID == b.ID }), nil
}

// ThreadPermission names the permission to "read" or "write" an issue or a pull request.
func ThreadPermission(level string) string {
	return fmt.Sprintf("pull-requests: %s (on an issue, issues: %[1]s)", level)
}

// MarkerPrefix starts every comment that perfprune writes. When the token is a person's, it is all
// that distinguishes those comments from the person's own.
const MarkerPrefix = "<!-- perfprune:"

// Marker returns the hidden first line by which a comment is found again. It has no line ending,
// because editing the comment in a browser changes that. Comments outlive releases, so its form must
// never change.
func Marker(parts ...string) string {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = url.QueryEscape(part)
	}
	return MarkerPrefix + strings.Join(escaped, ":") + " -->"
}

// Upsert posts a comment on an issue or a pull request or, if the token's owner already has one that
// starts with marker, edits that one. Body must start with marker. It makes no edit if the text is
// unchanged. If a race has left several such comments, it keeps the oldest and deletes the others.
func (c *Client) Upsert(ctx context.Context, thread int, marker, body string) (Comment, error) {
	t := Task{fmt.Sprintf("comment on %s#%d", c.Repository(), thread), ThreadPermission("write")}
	switch {
	case marker == "" || !strings.HasPrefix(body, marker):
		return Comment{}, fmt.Errorf("cannot %s: the text does not start with its marker", t.What)
	case len(body) > MaxCommentBytes:
		return Comment{}, fmt.Errorf("cannot %s: the text has %d bytes, and GitHub takes %d", t.What, len(body), MaxCommentBytes)
	case c.config.Token == nil:
		return Comment{}, c.RequireToken(t)
	}
	body = c.withoutToken(body)
	backoff := transport.NewBackoff(c.config.TransportOptions())
	for {
		own, err := c.ownComments(ctx, t, thread, marker)
		if err != nil {
			return Comment{}, err
		}
		var comment Comment
		if len(own) == 0 {
			comment, err = c.create(ctx, t, thread, marker, body)
		} else {
			comment, err = c.keepFirst(ctx, own, body)
		}
		if err == nil {
			return comment, nil
		}
		if err := backoff.Wait(ctx, err); err != nil {
			return Comment{}, c.Explain(t, err)
		}
	}
}

// withoutToken masks the token in a comment, which may quote a user's command. GitHub masks
// secrets in logs, but not in comments.
func (c *Client) withoutToken(body string) string {
	const shortest = 12 // anything shorter is a placeholder, and may be an ordinary word
	token, err := c.config.Token.Token()
	if err != nil || len(token.AccessToken) < shortest {
		return body
	}
	return strings.ReplaceAll(body, token.AccessToken, "***")
}

// create posts the comment, and then removes any duplicate. It does not retry, because a failed
// request may still have posted it; the caller lists the comments again first.
func (c *Client) create(ctx context.Context, t Task, thread int, marker, body string) (Comment, error) {
	once := transport.WithoutRetry(ctx, func(e *transport.TemporaryError) bool { return !e.RateLimited })
	created, _, err := c.rest.Issues.CreateComment(once, c.owner, c.name, thread, &github.IssueComment{Body: &body})
	if err != nil {
		return Comment{}, transport.WithoutURL(err)
	}
	c.learnLogin(created.GetUser())
	own, err := c.ownComments(ctx, t, thread, marker)
	if err != nil {
		c.config.Notify(fmt.Sprintf("the comment is posted, but not checked for a duplicate: %v", err))
	}
	if len(own) == 0 || len(own) == 1 && own[0].ID == created.GetID() {
		return commentOf(created), nil
	}
	return c.keepFirst(ctx, own, body)
}

// keepFirst edits the first comment to have the body, unless it does already, and deletes the others.
// If the first has been deleted meanwhile, it returns a TemporaryError so that the caller starts
// again.
func (c *Client) keepFirst(ctx context.Context, own []Comment, body string) (Comment, error) {
	kept := own[0]
	if normalized(kept.Body) != normalized(body) {
		edited, _, err := c.rest.Issues.EditComment(ctx, c.owner, c.name, kept.ID, &github.IssueComment{Body: &body})
		if HasStatus(err, http.StatusNotFound) {
			return Comment{}, &transport.TemporaryError{Cause: fmt.Errorf("comment %d was deleted meanwhile", kept.ID)}
		}
		if err != nil {
			return Comment{}, err
		}
		kept = commentOf(edited)
	}
	for _, duplicate := range own[1:] {
		if _, err := c.rest.Issues.DeleteComment(ctx, c.owner, c.name, duplicate.ID); err != nil && !HasStatus(err, http.StatusNotFound) {
			return Comment{}, err
		}
	}
	return kept, nil
}

// normalized removes the differences that storing a comment can make.
func normalized(body string) string {
	return strings.TrimSpace(strings.ReplaceAll(strings.ToValidUTF8(body, "\uFFFD"), "\r\n", "\n"))
}
