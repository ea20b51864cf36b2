package app

import (
	"context"
	"io"

	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/ingest"
)

// Open opens a file, "-" for standard input, or the URL of a log, an issue or a comment.
func (e Env) Open(ctx context.Context, argument string) (*ingest.Input, error) {
	switch {
	case argument == "-":
		return e.openStdin(ctx), nil
	case ingest.IsURL(argument):
		return e.openURL(ctx, argument)
	}
	return ingest.OpenFile(ctx, argument)
}

// openStdin returns standard input as an Input whose reads fail once ctx ends. It copies through a
// pipe, since an interrupt does not end a read from a terminal.
func (e Env) openStdin(ctx context.Context) *ingest.Input {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, e.Stdin)
		w.CloseWithError(err)
	}()
	return ingest.StreamInput("standard input", r)
}

func (e Env) openURL(ctx context.Context, address string) (*ingest.Input, error) {
	link, err := weblink.Parse(e.GitHub, address)
	if err != nil {
		return nil, err
	}
	body, err := weblink.Open(ctx, e.GitHub, link)
	if err != nil {
		return nil, err
	}
	return ingest.StreamInput(address, body), nil
}

// open is Env.Open that also reports progress.
func (inv *Invocation) open(ctx context.Context, argument string) (*ingest.Input, error) {
	inv.stage("reading " + argument)
	return inv.env.Open(ctx, argument)
}
