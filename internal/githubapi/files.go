package githubapi

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

// ReadFile reads a file of at most 1 MiB from the default branch. If there is no such file, the error
// wraps fs.ErrNotExist.
func (c *Client) ReadFile(ctx context.Context, path string) ([]byte, error) {
	const limit = 1 << 20
	t := Task{fmt.Sprintf("read %q from %s", path, c.Repository()), "contents: read"}
	path = strings.TrimPrefix(path, "./")
	if !fs.ValidPath(path) || strings.Contains(path, "..") {
		return nil, usage.Errorf("cannot %s: give a path from the repository's top folder, with no \"..\"", t.What)
	}
	file, _, _, err := c.rest.Repositories.GetContents(ctx, c.owner, c.name, path, nil)
	switch {
	case HasStatus(err, http.StatusNotFound):
		return nil, c.Explain(t, fs.ErrNotExist)
	case IsTooLarge(err) || file.GetSize() > limit || file.GetEncoding() == "none":
		return nil, usage.Errorf("cannot %s: it is larger than the limit of 1 MiB", t.What)
	case err != nil:
		return nil, c.Explain(t, err)
	case file.GetType() != "file":
		return nil, usage.Errorf("cannot %s: it is a folder, a link or a submodule; name a file", t.What)
	}
	content, err := file.GetContent()
	return []byte(content), c.Explain(t, err)
}
