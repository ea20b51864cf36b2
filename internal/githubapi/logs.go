package githubapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/usage"
)

// download streams a log from the storage that the API redirects to. When the connection
// breaks it asks for a new address, which lasts only a minute, and goes on where it was.
type download struct {
	ctx    context.Context
	client *Client
	link   Link
	task   task
	retry  retrier

	body     io.ReadCloser
	etag     string
	offset   int64
	watchdog *time.Timer // ends a connection that has gone silent
	cancel   context.CancelCauseFunc
	failure  error
}

func (c *Client) openLog(ctx context.Context, link Link) (io.ReadCloser, error) {
	kind := map[LinkKind]string{RunLink: "run", JobLink: "job"}[link.Kind]
	t := task{fmt.Sprintf("read the log of %s %d in %s", kind, link.ID, c.Repository()), "actions: read"}
	if err := c.needToken(t); err != nil {
		return nil, err
	}
	d := &download{ctx: ctx, client: c, link: link, task: t, retry: retrier{config: c.config}}
	if err := d.connect(); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *download) Read(p []byte) (int, error) {
	for d.failure == nil {
		n, err := d.readOnce(p)
		d.offset += int64(n)
		if err == nil || errors.Is(err, io.EOF) {
			return n, err
		}
		if n > 0 {
			return n, nil // the next read meets the error again
		}
		if d.failure = d.pause(networkFailure("the log's storage", err)); d.failure == nil {
			d.failure = d.connect()
		}
	}
	return 0, d.failure
}

func (d *download) readOnce(p []byte) (int, error) {
	d.watchdog.Reset(d.client.config.Timeout)
	defer d.watchdog.Stop()
	return d.body.Read(p)
}

func (d *download) Close() error {
	d.failure = http.ErrBodyReadAfterClose
	d.disconnect()
	return nil
}

func (d *download) disconnect() {
	if d.body != nil {
		d.body.Close()
	}
	d.watchdog.Stop()
	d.cancel(nil)
}

func (d *download) pause(err error) error {
	d.disconnect()
	if d.ctx.Err() != nil {
		return d.ctx.Err()
	}
	return d.client.explain(d.task, d.retry.pause(d.ctx, err))
}

func (d *download) connect() error {
	for {
		address, err := d.address()
		if err != nil {
			return err
		}
		if err = d.open(address); err == nil {
			return nil
		}
		if err := d.pause(err); err != nil {
			return err
		}
	}
}

func (d *download) address() (address *url.URL, err error) {
	const renames = 2 // how many redirects of a renamed repository to follow
	var resp *github.Response
	switch c, link := d.client, d.link; {
	case link.Kind == JobLink:
		address, resp, err = c.rest.Actions.GetWorkflowJobLogs(d.ctx, c.owner, c.name, link.ID, renames)
	case link.Attempt > 0:
		address, resp, err = c.rest.Actions.GetWorkflowRunAttemptLogs(d.ctx, c.owner, c.name, link.ID, link.Attempt, renames)
	default:
		address, resp, err = c.rest.Actions.GetWorkflowRunLogs(d.ctx, c.owner, c.name, link.ID, renames)
	}
	switch {
	case err == nil:
		return d.client.rest.BaseURL.ResolveReference(address), nil
	case resp == nil:
	case resp.StatusCode == http.StatusNotFound:
		return nil, usage.Errorf("%w. A log exists only once its job has ended: within a job, pass a file", d.client.notFound(d.task))
	default: // go-github gives these no type
		err = &github.ErrorResponse{Response: resp.Response, Message: http.StatusText(resp.StatusCode)}
	}
	return nil, d.client.explain(d.task, err)
}

// open connects with a client that has no token, and skips what has been read already.
func (d *download) open(address *url.URL) error {
	ctx, cancel := context.WithCancelCause(d.ctx)
	d.cancel, d.watchdog = cancel, time.AfterFunc(d.client.config.Timeout, func() { cancel(context.DeadlineExceeded) })
	defer d.watchdog.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return withoutURL(err)
	}
	resp, err := (&http.Client{Transport: network}).Do(req) //nolint:bodyclose // disconnect closes it
	if err != nil {
		return networkFailure(address.Host, err)
	}
	d.body = resp.Body
	if err := setbackIn(resp, nil, false); err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("its storage at %s answered %d; the job may still be running, or its log may have expired", address.Host, resp.StatusCode)
	}
	if d.offset > 0 && resp.Header.Get("ETag") != d.etag {
		return errors.New("it changed while it was being read; try again")
	}
	d.etag = resp.Header.Get("ETag")
	if _, err := io.CopyN(io.Discard, readerFunc(d.readOnce), d.offset); err != nil {
		return networkFailure(address.Host, err)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
