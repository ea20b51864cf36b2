package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Download streams a log from the storage that the API redirects to, without the token. When
// the connection breaks it calls locate again, as an address lasts only a minute, and resumes.
// Errors of locate are returned as they are; all others pass through explain.
func Download(ctx context.Context, options Options, locate func() (*url.URL, error), explain func(error) error) (io.ReadCloser, error) {
	d := &download{ctx: ctx, timeout: options.Timeout, backoff: NewBackoff(options), locate: locate, explain: explain}
	if err := d.connect(); err != nil {
		return nil, err
	}
	return d, nil
}

type download struct {
	ctx     context.Context
	timeout time.Duration
	backoff *Backoff
	locate  func() (*url.URL, error)
	explain func(error) error

	body     io.ReadCloser
	etag     string
	offset   int64
	watchdog *time.Timer // ends a connection that has gone silent
	cancel   context.CancelCauseFunc
	failure  error
}

// Read reconnects when the connection breaks, and goes on from the same offset.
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
		d.failure = d.disconnectAndWait(networkError("the log's storage", err, false))
		if d.failure == nil {
			d.failure = d.connect()
		}
	}
	return 0, d.failure
}

func (d *download) readOnce(p []byte) (int, error) {
	d.watchdog.Reset(d.timeout)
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

// disconnectAndWait closes the connection after a failure with err. If another attempt should follow,
// it sleeps and returns nil. Otherwise it returns the final error.
func (d *download) disconnectAndWait(err error) error {
	d.disconnect()
	if d.ctx.Err() != nil {
		return d.ctx.Err()
	}
	if err := d.backoff.Wait(d.ctx, err); err != nil {
		return d.explain(err)
	}
	return nil
}

// connect opens the download, with retries. It asks for the address again before each try.
func (d *download) connect() error {
	for {
		address, err := d.locate()
		if err != nil {
			return err
		}
		err = d.open(address)
		if err == nil {
			return nil
		}
		if err := d.disconnectAndWait(err); err != nil {
			return err
		}
	}
}

// open requests the log, and skips the part that has been read already.
func (d *download) open(address *url.URL) error {
	ctx, cancel := context.WithCancelCause(d.ctx)
	d.cancel, d.watchdog = cancel, time.AfterFunc(d.timeout, func() { cancel(context.DeadlineExceeded) })
	defer d.watchdog.Stop()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return WithoutURL(err)
	}
	resp, err := (&http.Client{Transport: network}).Do(req) //nolint:bodyclose // disconnect closes it
	if err != nil {
		return networkError(address.Host, err, false)
	}
	d.body = resp.Body
	if err := checkStatus(resp, nil); err != nil {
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
		return networkError(address.Host, err, false)
	}
	return nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
