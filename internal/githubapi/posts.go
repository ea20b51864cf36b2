package githubapi

import (
	"context"
	"fmt"
	"time"

	"github.com/google/go-github/v66/github"
)

// Post is a comment with its author and date.
type Post struct {
	Comment
	Author  string
	Created time.Time
}

// Posts returns all comments on an issue or a pull request, oldest first.
func (c *Client) Posts(ctx context.Context, thread int) ([]Post, error) {
	return c.posts(ctx, c.readingComments(thread), thread)
}

func (c *Client) readingComments(thread int) Task {
	return Task{fmt.Sprintf("read the comments on %s#%d", c.Repository(), thread), ThreadPermission("read")}
}

func (c *Client) posts(ctx context.Context, t Task, thread int) ([]Post, error) {
	all, err := everyPage(func(page github.ListOptions) ([]*github.IssueComment, *github.Response, error) {
		return c.rest.Issues.ListComments(ctx, c.owner, c.name, thread, &github.IssueListCommentsOptions{ListOptions: page})
	})
	var posts []Post
	for _, comment := range all {
		posts = append(posts, Post{commentOf(comment), comment.GetUser().GetLogin(), comment.GetCreatedAt().Time})
	}
	return posts, c.Explain(t, err)
}

// ThreadText reads the text of an issue or a pull request.
func (c *Client) ThreadText(ctx context.Context, number int) (string, error) {
	issue, _, err := c.rest.Issues.Get(ctx, c.owner, c.name, number)
	return issue.GetBody(), c.Explain(Task{fmt.Sprintf("read %s#%d", c.Repository(), number), ThreadPermission("read")}, err)
}
