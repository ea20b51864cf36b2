package results

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// ReadFolder reads a folder whose layout belongs to one tool, such as asv's results or Criterion's
// target/criterion. For any other folder it quickly returns a usage error that wraps
// ErrUnrecognized, and the caller should read the files one by one. The name is the folder's path.
func ReadFolder(name string, dir fs.FS) (*File, error) {
	out := format.NewOutput(name)
	folder := format.Folder{FS: dir, ReadObject: func(path string) (format.Object, error) {
		o, err := readObjectFile(dir, path)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case errors.Is(err, ErrTooLarge):
			return nil, usage.Errorf("%s: %w", path, err)
		case usage.Is(err):
			out.Warnf("%q is damaged and left out: %v", path, err)
			return nil, nil
		}
		return o, err
	}}
	for _, known := range registry {
		if known.ReadFolder == nil {
			continue
		}
		if err := known.ReadFolder(out, folder); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if out.Claimed() {
			return fileOf(out), nil
		}
	}
	return nil, usage.Errorf("%s: %w", name, ErrUnrecognized)
}

// readObjectFile returns the first JSON object of a file. The error is fs.ErrNotExist if it is
// missing or not a regular file, ErrTooLarge past the size limit, and a usage error if the JSON is
// empty, cut off or malformed.
func readObjectFile(dir fs.FS, path string) (format.Object, error) {
	info, err := fs.Stat(dir, path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // opening a named pipe would block
		return nil, fs.ErrNotExist
	case info.Size() > maxSize:
		return nil, ErrTooLarge
	}
	file, err := dir.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	objects := objectScanner{in: bufio.NewReader(textio.Decode(io.LimitReader(file, maxSize)))}
	err = objects.next()
	if errors.Is(err, io.EOF) || errors.Is(err, errCutOff) {
		return nil, usage.Errorf("%w", errCutOff)
	} else if err != nil {
		return nil, err
	}
	return objects.decode()
}
