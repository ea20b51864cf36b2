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

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

const (
	maxSize  = 256 << 20
	headSize = 256 << 10 // what is looked at to tell JSON and CSV from other text
	// probeSize is how much of a file past maxSize is read to tell results, which are refused,
	// from a log that may hold a listing.
	probeSize = 16 << 20
)

const formatList = "perfprune reads the results of Go benchmarks, cargo bench, Criterion, Google Benchmark, " +
	"hyperfine, JMH, pytest-benchmark, vLLM and SGLang, profiler lines such as " +
	`"[TAG] calls=80 total_avg_ms=1.5", github-action-benchmark's data.js and custom JSON, ` +
	"and CSV with the columns commit, metric and value"

// ErrTooLarge is wrapped by the error of Read when results are past the limit.
var ErrTooLarge = errors.New("it is larger than 256 MiB, the limit for a result file")

// Read reads a result file of any known format and encoding, plain or gzipped. The name is only for messages. An
// empty file has no runs. Content that is no result file gives a usage error that wraps
// ErrUnrecognized, and takes little memory whatever its size.
func Read(name string, r io.Reader) (*File, error) {
	return read(name, r, maxSize)
}

func read(name string, r io.Reader, limit int64) (*File, error) {
	c := &collector{name: name}
	oversize := exceeds(r, limit)
	if oversize {
		limit = min(limit, probeSize)
	}
	r, err := decompress(r)
	blank := false
	if err == nil {
		blank, err = readContent(c, &limitedReader{r: r, left: limit, oversize: oversize, c: c})
	}
	switch {
	case errors.Is(err, ErrTooLarge) && (c.claimed() || c.likely):
		return nil, usage.Errorf("%s: %w; split it, or keep only the results", name, ErrTooLarge)
	case errors.Is(err, ErrTooLarge):
		return nil, usage.Errorf("%s: %w at its start, and %s", name, ErrUnrecognized, ErrTooLarge.Error())
	case isDamagedGzip(err):
		return nil, usage.Errorf("%s: the gzip data is damaged or cut off (%w); compress or download it again", name, err)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case blank:
		return &File{}, nil
	case !c.claimed():
		return nil, usage.Errorf("%s: %w; %s", name, ErrUnrecognized, formatList)
	}
	return c.file(), nil
}

func readContent(c *collector, r io.Reader) (blank bool, err error) {
	text := textio.Decode(r)
	head, err := io.ReadAll(io.LimitReader(text, headSize))
	if err != nil {
		return false, err
	}
	if len(head) < headSize && len(bytes.TrimSpace(head)) == 0 {
		return true, nil
	}
	if offset, ok := findJSON(head); ok {
		c.likely = true
		return false, readJSON(c, io.MultiReader(bytes.NewReader(head[offset:]), text))
	}
	whole := io.MultiReader(bytes.NewReader(head), text)
	if header := findHeader(head); header != nil && holdsResults(head, header) {
		return false, readCSV(c, whole, header)
	}
	return false, readText(c, whole)
}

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

// exceeds reports whether r is a file whose content is known, without moving it, to be past the limit.
func exceeds(r io.Reader, limit int64) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	const bestRatio = 1032 // of deflate
	if info.Size() > limit || info.Size()*bestRatio < limit {
		return info.Size() > limit
	}
	unpacked, err := gzip.NewReader(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return false
	}
	size, _ := io.CopyN(io.Discard, unpacked, limit+1)
	return size > limit
}

// A limitedReader fails at the limit or, for a file known to be past it, as soon as the content
// shows itself to be results.
type limitedReader struct {
	r        io.Reader
	left     int64
	oversize bool
	c        *collector
}

func (l *limitedReader) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.left -= int64(n); l.left < 0 || (l.oversize && (l.c.claimed() || l.c.likely)) {
		return 0, ErrTooLarge
	}
	return n, err
}
