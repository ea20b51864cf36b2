package ingest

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

// StreamInput returns an input that reads from a stream, and closes it.
func StreamInput(name string, stream io.ReadCloser) *Input {
	return &Input{Name: name, content: stream, closers: []func() error{stream.Close}}
}

// IsURL reports whether an argument is to be read from GitHub.
func IsURL(argument string) bool {
	return strings.HasPrefix(argument, "https://") || strings.HasPrefix(argument, "http://")
}

// OpenFile opens a file or a named pipe. Cancelling ctx ends any read of it.
func OpenFile(ctx context.Context, path string) (*Input, error) {
	f, err := OpenPath(path)
	if err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = f.Close() })
	in := &Input{Name: path, content: f, closers: []func() error{func() error { stop(); return f.Close() }}}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		in.Path = path
	} else {
		in.content = struct{ io.Reader }{f} // hides Seek, which fails on a pipe
	}
	return in, nil
}

// Read reads on from the current position. Unlike FromStart, it never copies a stream.
func (in *Input) Read(p []byte) (int, error) { return in.content.Read(p) }

// Close releases the input, and any copy of it. It does nothing for a nil Input.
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

// FromStart returns the content from its first byte, as often as it is called. A stream is
// copied to a temporary file for that, so it must not have been read before.
func (in *Input) FromStart() (io.Reader, error) {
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
	return in.FromStart()
}

// OpenPath is os.Open for a path that the user gave. A path that is missing, a folder or not
// readable gives a usage error with advice.
func OpenPath(name string) (*os.File, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, usage.Errorf("%s: %w%s", name, fs.ErrNotExist, cmp.Or(suggestSimilarFile(name), "; check the path"))
	case err == nil && info.IsDir():
		return nil, usage.Errorf("%s is a folder; name a file in it", name)
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrPermission) {
		return nil, usage.Errorf("%s: %w; make it readable", name, fs.ErrPermission)
	}
	return f, err
}

// suggestSimilarFile proposes a similar name from the same folder, or returns "".
func suggestSimilarFile(name string) string {
	entries, _ := os.ReadDir(filepath.Dir(name)) // the message stands without suggestions
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return usage.DidYouMean(filepath.Base(name), names)
}
