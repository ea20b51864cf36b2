package results

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

const (
	maxSize    = 256 << 20
	maxLogSize = 2 << 30
	headSize   = 256 << 10 // how much is looked at to tell JSON and CSV from other text
	// probeSize is how much of a file past maxSize is read to decide on the error: results
	// are rejected as too large, while any other text may still be read as a listing of commits.
	probeSize = 16 << 20
)

// Read reads a result file of any known format and encoding, plain or gzipped. The name appears in
// messages, and should be the file's path, because Criterion's benchmarks are named after their
// folders. A blank file gives a File without runs. Content in no known format gives a usage error
// that wraps ErrUnrecognized, and takes little memory whatever its size.
func Read(name string, r io.Reader) (*File, error) {
	return read(name, r, maxSize, maxSize)
}

// ReadLog is Read for a program's whole output, in which printed results may lie among up to
// 2 GiB of other text. JSON and CSV have the usual limit.
func ReadLog(name string, r io.Reader) (*File, error) {
	return read(name, r, maxSize, maxLogSize)
}

// A fileReader reads one file.
type fileReader struct {
	out     *format.Output
	blank   bool
	isJSON  bool   // the start is JSON with a key of some format
	isLog   bool   // it is neither JSON nor a table
	failure string // the last sign of a failed run, as a phrase
}

func (f *fileReader) looksLikeResults() bool { return f.isJSON || f.out.Claimed() }

// read is Read with the size limits as arguments: limit for a result file, and logLimit for a log.
func read(name string, r io.Reader, limit, logLimit int64) (*File, error) {
	f := &fileReader{out: format.NewOutput(name)}
	oversized := exceeds(r, logLimit)
	pastLimit := func(size int64) bool {
		if oversized {
			return size > probeSize || f.looksLikeResults()
		}
		return size > logLimit || size > limit && !f.isLog
	}
	content, err := decompress(r)
	if err == nil {
		err = f.readContent(textio.Decode(&limitedReader{r: content, pastLimit: pastLimit}))
	}
	switch {
	case errors.Is(err, ErrTooLarge) && f.looksLikeResults():
		return nil, usage.Errorf("%s: %w; split it, or keep only the results", name, ErrTooLarge)
	case errors.Is(err, ErrTooLarge):
		return nil, usage.Errorf("%s: %w at its start, and %s", name, ErrUnrecognized, ErrTooLarge.Error())
	case isDamagedGzip(err):
		return nil, usage.Errorf("%s: the gzip data is damaged or cut off (%w); compress or download it again", name, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case f.blank:
		return &File{}, nil
	case f.out.Claimed():
		return fileOf(f.out), nil
	case f.failure != "":
		return nil, usage.Errorf("%s: %w, and it looks as if %w: %s", name, ErrUnrecognized, ErrFailedRun, f.failure)
	}
	return nil, usage.Errorf("%s: %w; %s", name, ErrUnrecognized, formatHelp())
}

// readContent decides from the start of the text whether it is JSON, a table or a log, and passes
// it to the formats that read that kind. It records what it found in f.
func (f *fileReader) readContent(text io.Reader) error {
	head, err := io.ReadAll(io.LimitReader(text, headSize))
	if err != nil {
		return err
	}
	if len(head) < headSize {
		f.blank = len(bytes.TrimSpace(head)) == 0
		f.failure = describeUnfinishedJSON(head)
	}
	if f.blank {
		return nil
	}
	if offset, ok := findJSON(head); ok {
		f.isJSON = true
		return readJSON(f.out, io.MultiReader(bytes.NewReader(head[offset:]), text))
	}
	var whole io.Reader = bytes.NewReader(head) // its Len lets a small file be read with a small buffer
	if len(head) == headSize {
		whole = io.MultiReader(whole, text)
	}
	for _, known := range registry {
		if known.ReadTable == nil {
			continue
		}
		ok, err := known.ReadTable(f.out, head, whole)
		if ok || err != nil {
			return err
		}
	}
	f.isLog = true
	return f.readLog(whole)
}

// decompress returns the content of r, decompressed if it is gzip data.
func decompress(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(2)
	if string(magic) == "\x1f\x8b" {
		return gzip.NewReader(buffered)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	return buffered, nil
}

func isDamagedGzip(err error) bool {
	return errors.Is(err, gzip.ErrHeader) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.As(err, new(flate.CorruptInputError))
}

// exceeds reports whether r is a regular file whose content, after decompression, is past the
// limit. It does not move the file's offset.
func exceeds(r io.Reader, limit int64) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Size() > limit || textio.GzipExceeds(io.NewSectionReader(file, 0, info.Size()), info.Size(), limit)
}

// A limitedReader fails with ErrTooLarge once pastLimit is true of the number of bytes read.
type limitedReader struct {
	r         io.Reader
	size      int64
	pastLimit func(size int64) bool
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	l.size += int64(n)
	if l.pastLimit(l.size) {
		return 0, ErrTooLarge
	}
	return n, err
}
