// Package atomicfile replaces a file all at once, or not at all. It imports only the standard library.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const temporaryPrefix = ".perfprune-"

// IsTemporary reports whether a file's name is that of a replacement which is still being written,
// or which a killed process left behind.
func IsTemporary(name string) bool { return strings.HasPrefix(name, temporaryPrefix) }

// Write creates or replaces the file at path with what fill writes. If fill or the write fails, the
// old file is untouched. An existing file keeps its mode, and a symbolic link to one is followed; a
// link to nothing is replaced.
//
// A device, a pipe or an open descriptor such as /dev/stdout cannot be replaced, so it is appended
// to, even if the descriptor is redirected to a file.
func Write(path string, fill func(io.Writer) error) error {
	return wrapError(path, write(path, fill))
}

// Update is Write for an existing regular file that another program may write to as well. It calls
// check just before the rename. If check returns an error, Update returns it, wrapped, and leaves
// the file as it is.
func Update(path string, fill func(io.Writer) error, check func() error) error {
	return wrapError(path, replaceExisting(path, fill, check))
}

// wrapError adds the destination's path to err, in place of any other path that it names. It
// returns nil for nil.
func wrapError(path string, err error) error {
	if err == nil {
		return nil
	}
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		err = pathErr.Err // its path is the temporary file's
	}
	return fmt.Errorf("writing %s: %w", path, err)
}

// write replaces or creates a regular file atomically. Anything else, such as a pipe, a device or
// /dev/stdout, is appended to.
func write(path string, fill func(io.Writer) error) error {
	descriptor := descriptorOf(path)
	// Opening these again would give a second offset, and the shell's later output would overwrite ours.
	switch descriptor {
	case "1":
		return Buffered(os.Stdout, fill)
	case "2":
		return Buffered(os.Stderr, fill)
	}
	noCheck := func() error { return nil }
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && descriptor == "":
		return replace(path, nil, fill, noCheck)
	case err != nil:
		return err
	case info.Mode().IsRegular() && descriptor == "":
		return replaceExisting(path, fill, noCheck)
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return Buffered(f, fill)
}

// descriptorOf returns the number of the open descriptor that a path leads to, such as "1" for
// /dev/stdout, or "" if it leads to none.
func descriptorOf(path string) string {
	const maxLinks = 40
	for range maxLinks {
		folder, name := filepath.Split(filepath.Clean(path))
		if folder == "/dev/fd/" || folder == "/proc/self/fd/" {
			return name
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = folder + target
		}
	}
	return ""
}

// replaceExisting is replace for a file that exists. It follows symbolic links and keeps the mode.
func replaceExisting(path string, fill func(io.Writer) error, check func() error) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return replace(path, info, fill, check)
}

// replace fills a temporary file beside path and, if check then passes, renames it to path. The new
// file takes the mode of old, which may be nil.
func replace(path string, old fs.FileInfo, fill func(io.Writer) error, check func() error) error {
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	f, err := createTemporary(temporary)
	if err != nil {
		return err
	}
	defer removeTemporary(temporary)
	defer f.Close()
	if old != nil {
		if err := f.Chmod(old.Mode()); err != nil {
			return err
		}
	}
	if err := Buffered(f, fill); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := check(); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// Buffered calls fill with a buffered writer in front of w, and flushes it if fill succeeds. It is
// not atomic: a fill that fails may already have written to w.
func Buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
