// Package atomicfile replaces a file all at once, or not at all.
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

// Write replaces the file at path with what fill writes. The file keeps its mode, and a
// symbolic link to it stays a link. A device or a pipe is simply written to.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, fill); err != nil {
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			err = pathErr.Err // its path is the temporary file's
		}
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func write(path string, fill func(io.Writer) error) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(path, nil, fill)
	case err != nil:
		return err
	case info.Mode().IsRegular():
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
		return replace(path, info, fill)
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	return Buffered(f, fill)
}

func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text())
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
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
	return os.Rename(temporary, path)
}

// Buffered runs fill on a buffer in front of w, and flushes it if fill succeeds.
func Buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 64<<10)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}
