package weblink

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/usage"
)

// Open opens what a link points to: a job's log, a run's zip of logs, or the text of an issue,
// a pull request or a comment.
func Open(ctx context.Context, config githubapi.Config, link Link) (io.ReadCloser, error) {
	client, err := githubapi.New(config, link.Repository)
	if err != nil {
		return nil, err
	}
	if link.IsLog() {
		return openLog(ctx, config, client, link)
	}
	text, err := readText(ctx, client, link)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(strings.NewReader(text)), nil
}

// readText returns the body of the comment, review or review comment that a link names, or else the
// text of its issue or pull request.
func readText(ctx context.Context, client *githubapi.Client, link Link) (string, error) {
	rest, owner, name := client.REST()
	var text interface{ GetBody() string }
	var err error
	switch link.Kind {
	case Comment:
		text, _, err = rest.Issues.GetComment(ctx, owner, name, link.ID)
	case Review:
		text, _, err = rest.PullRequests.GetReview(ctx, owner, name, link.Thread, link.ID)
	case ReviewComment:
		text, _, err = rest.PullRequests.GetComment(ctx, owner, name, link.ID)
	default:
		return client.ThreadText(ctx, link.Thread)
	}
	what := fmt.Sprintf("read comment %d on %s#%d", link.ID, link.Repository, link.Thread)
	return text.GetBody(), client.Explain(githubapi.Task{What: what, Permission: githubapi.ThreadPermission("read")}, err)
}

func openLog(ctx context.Context, config githubapi.Config, client *githubapi.Client, link Link) (io.ReadCloser, error) {
	kind := map[Kind]string{Run: "run", Job: "job"}[link.Kind]
	t := githubapi.Task{What: fmt.Sprintf("read the log of %s %d in %s", kind, link.ID, link.Repository), Permission: "actions: read"}
	if err := client.RequireToken(t); err != nil {
		return nil, err
	}
	locate := func() (*url.URL, error) { return locateLog(ctx, client, t, link) }
	return transport.Download(ctx, config.TransportOptions(), locate, func(err error) error { return client.Explain(t, err) })
}

// locateLog asks the API for the address from which a log can be downloaded.
func locateLog(ctx context.Context, client *githubapi.Client, t githubapi.Task, link Link) (address *url.URL, err error) {
	const renames = 2 // how many redirects of a renamed repository to follow
	rest, owner, name := client.REST()
	var resp *github.Response
	switch {
	case link.Kind == Job:
		address, resp, err = rest.Actions.GetWorkflowJobLogs(ctx, owner, name, link.ID, renames)
	case link.Attempt > 0:
		address, resp, err = rest.Actions.GetWorkflowRunAttemptLogs(ctx, owner, name, link.ID, link.Attempt, renames)
	default:
		address, resp, err = rest.Actions.GetWorkflowRunLogs(ctx, owner, name, link.ID, renames)
	}
	switch {
	case err == nil:
		return rest.BaseURL.ResolveReference(address), nil
	case resp == nil:
	case resp.StatusCode == http.StatusNotFound:
		return nil, usage.Errorf("%w. A log exists only once its job has ended: within a job, pass a file", client.NotFound(t))
	default: // go-github returns an untyped error for these
		err = &github.ErrorResponse{Response: resp.Response, Message: http.StatusText(resp.StatusCode)}
	}
	return nil, client.Explain(t, err)
}
