package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/usage"
)

// Input is a file, standard input, a download or a text. It must be closed.
type Input struct {
	// Name is what messages call it.
	Name string
	// Path is set for a regular file.
	Path string

	content io.Reader
	closers []func() error
}

// TextInput returns an input that is already in memory.
func TextInput(name, text string) *Input {
	return &Input{Name: name, content: strings.NewReader(text)}
}

// IsURL reports whether an argument is to be read from GitHub.
func IsURL(argument string) bool {
	return strings.HasPrefix(argument, "https://") || strings.HasPrefix(argument, "http://")
}

// Open opens a file, "-" for standard input, or the URL of a log, an issue or a comment.
func (e Env) Open(ctx context.Context, argument string) (*Input, error) {
	switch {
	case argument == "-":
		return e.openStdin(ctx), nil
	case IsURL(argument):
		return e.openURL(ctx, argument)
	}
	f, err := openFile(argument)
	if err != nil {
		return nil, err
	}
	// Closing the file ends any read of it, even one that waits for a pipe.
	stop := context.AfterFunc(ctx, func() { _ = f.Close() })
	in := &Input{Name: argument, content: f, closers: []func() error{func() error { stop(); return f.Close() }}}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		in.Path = argument
	} else {
		in.content = struct{ io.Reader }{f} // a pipe has Seek, but cannot
	}
	return in, nil
}

// openStdin reads through a pipe, since an interrupt does not end a read from a terminal.
func (e Env) openStdin(ctx context.Context) *Input {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(w, e.Stdin)
		w.CloseWithError(err)
	}()
	return &Input{Name: "standard input", content: r, closers: []func() error{r.Close}}
}

func (e Env) openURL(ctx context.Context, address string) (*Input, error) {
	link, err := weblink.Parse(e.GitHub, address)
	if err != nil {
		return nil, err
	}
	body, err := weblink.Open(ctx, e.GitHub, link)
	if err != nil {
		return nil, err
	}
	return &Input{Name: address, content: body, closers: []func() error{body.Close}}, nil
}

// Close releases the input, and any copy of it. A nil Input needs none.
func (in *Input) Close() {
	if in == nil {
		return
	}
	for _, release := range in.closers {
		_ = release() // it was only read
	}
}

// maxCopyBytes is a little over the limit for a log, so that the log's reader is the one to refuse.
const maxCopyBytes = 2<<30 + 1<<20

// fromStart returns the content from its first byte, as often as it is called. A stream is
// copied to a temporary file for that, so it must not have been read before.
func (in *Input) fromStart() (io.Reader, error) {
	if seeker, ok := in.content.(io.Seeker); ok {
		_, err := seeker.Seek(0, io.SeekStart)
		return in.content, err
	}
	f, err := os.CreateTemp("", "perfprune-")
	if err != nil {
		return nil, fmt.Errorf("keeping a copy of %s: %w", in.Name, err)
	}
	remove := func() error { return os.Remove(f.Name()) }
	in.closers = append(in.closers, f.Close, remove)
	_ = remove() // where the system allows it, not even a kill leaves the copy behind
	if _, err := io.Copy(f, io.LimitReader(in.content, maxCopyBytes)); err != nil {
		return nil, fmt.Errorf("keeping a copy of %s: %w", in.Name, err)
	}
	in.content = f
	return in.fromStart()
}

// openFile makes a wrong path the user's mistake.
func openFile(name string) (*os.File, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, usage.Errorf("%s: %w%s", name, fs.ErrNotExist, cmp.Or(nearbyNames(name), "; check the path"))
	case err == nil && info.IsDir():
		return nil, usage.Errorf("%s is a folder; name a file in it", name)
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrPermission) {
		return nil, usage.Errorf("%s: %w; make it readable", name, fs.ErrPermission)
	}
	return f, err
}

func nearbyNames(name string) string {
	entries, _ := os.ReadDir(filepath.Dir(name)) // the message stands without suggestions
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return usage.DidYouMean(filepath.Base(name), names)
}
