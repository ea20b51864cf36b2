package githubapi

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// OpenListing opens what a link points to, in the link's own repository: a job's log, a run's
// zip of logs, or the text of an issue, a pull request or a comment.
func (c *Client) OpenListing(ctx context.Context, link Link) (io.ReadCloser, error) {
	if link.Repository != c.Repository() {
		other, err := New(c.config, link.Repository)
		if err != nil {
			return nil, err
		}
		return other.OpenListing(ctx, link)
	}
	if link.IsLog() {
		return c.openLog(ctx, link)
	}
	text, err := c.textAt(ctx, link)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

func (c *Client) textAt(ctx context.Context, link Link) (string, error) {
	var text interface{ GetBody() string }
	var err error
	switch link.Kind {
	case CommentLink:
		text, _, err = c.rest.Issues.GetComment(ctx, c.owner, c.name, link.ID)
	case ReviewLink:
		text, _, err = c.rest.PullRequests.GetReview(ctx, c.owner, c.name, link.Thread, link.ID)
	case ReviewCommentLink:
		text, _, err = c.rest.PullRequests.GetComment(ctx, c.owner, c.name, link.ID)
	default:
		return c.ThreadText(ctx, link.Thread)
	}
	return text.GetBody(), c.explain(task{fmt.Sprintf("read comment %d on %s#%d", link.ID, c.Repository(), link.Thread), threadPermission("read")}, err)
}

// ThreadText reads the text of an issue or a pull request.
func (c *Client) ThreadText(ctx context.Context, number int) (string, error) {
	issue, _, err := c.rest.Issues.Get(ctx, c.owner, c.name, number)
	return issue.GetBody(), c.explain(task{fmt.Sprintf("read %s#%d", c.Repository(), number), threadPermission("read")}, err)
}

// ReadFile reads a file of at most 1 MiB from the default branch. It wraps fs.ErrNotExist.
func (c *Client) ReadFile(ctx context.Context, path string) ([]byte, error) {
	const limit = 1 << 20
	t := task{fmt.Sprintf("read %q from %s", path, c.Repository()), "contents: read"}
	path = strings.TrimPrefix(path, "./")
	if !fs.ValidPath(path) || strings.Contains(path, "..") {
		return nil, usage.Errorf("cannot %s: give a path from the repository's top folder, with no \"..\"", t.what)
	}
	file, _, _, err := c.rest.Repositories.GetContents(ctx, c.owner, c.name, path, nil)
	switch {
	case hasStatus(err, http.StatusNotFound):
		return nil, c.explain(t, fs.ErrNotExist)
	case isTooLarge(err) || file.GetSize() > limit || file.GetEncoding() == "none":
		return nil, usage.Errorf("cannot %s: it is larger than the limit of 1 MiB", t.what)
	case err != nil:
		return nil, c.explain(t, err)
	case file.GetType() != "file":
		return nil, usage.Errorf("cannot %s: it is a folder, a link or a submodule; name a file", t.what)
	}
	content, err := file.GetContent()
	return []byte(content), c.explain(t, err)
}
