package runner

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

const (
	// logKept is how many bytes are kept from each end of a log.
	logKept = 512 << 10
	// tailLines and tailBytes limit Outcome.Tail.
	tailLines, tailBytes = 20, 4 << 10
)

// logDir is the folder of a job's logs. Each is named by its number, its commit and its step.
type logDir struct {
	dir   string
	count int
}

// create starts the next log. It makes the folder each time, because other jobs that share the store
// delete the logs of older jobs, and cannot tell that this one is still running.
func (l *logDir) create(commit, stepName string) (*boundedFile, error) {
	if err := os.MkdirAll(l.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder for logs: %w", err)
	}
	l.count++
	return createBounded(filepath.Join(l.dir, fmt.Sprintf("%04d-%.10s-%s.log", l.count, commit, stepName)), logKept)
}

// lastLines returns the end of a log, within tailLines and tailBytes, or "" if it cannot be read.
func lastLines(path string) string {
	data, _ := os.ReadFile(path)
	data = data[max(0, len(data)-tailBytes):]
	lines := strings.Split(strings.TrimRight(string(data), "\r\n"), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-tailLines):], "\n"), "\uFFFD")
}

// boundedFile saves the start and the end of a stream of any length. It cuts only between lines,
// so that half of a number is never read as a result. It is safe for concurrent use.
type boundedFile struct {
	mu   sync.Mutex
	file *os.File
	kept int64 // bytes from each end

	total    int64  // bytes received
	lineEnd  int64  // the offset after the last line break in the file
	overflow []byte // a ring buffer of the bytes after the first kept ones, saved by Close
}

func createBounded(path string, kept int64) (*boundedFile, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, fmt.Errorf("cannot save output: %w", err)
	}
	return &boundedFile{file: file, kept: kept}, nil
}

func (b *boundedFile) path() string { return b.file.Name() }

func (b *boundedFile) truncated() bool { return b.total > 2*b.kept }

// Write passes the first b.kept bytes to the file, and keeps the last b.kept of the rest in a ring
// buffer.
func (b *boundedFile) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	rest := data
	if room := b.kept - b.total; room > 0 {
		head := data[:min(room, int64(len(data)))]
		n, err := b.file.Write(head)
		if err != nil {
			return n, err
		}
		if i := bytes.LastIndexByte(head, '\n'); i >= 0 {
			b.lineEnd = b.total + int64(i) + 1
		}
		b.total += int64(len(head))
		rest = data[len(head):]
	}
	if len(rest) > 0 && b.overflow == nil {
		b.overflow = make([]byte, b.kept)
	}
	for len(rest) > 0 {
		n := copy(b.overflow[b.total%b.kept:], rest)
		b.total += int64(n)
		rest = rest[n:]
	}
	return len(data), nil
}

// Close appends the buffered end of the stream and closes the file. If the stream was too long, a
// note in its middle says how many bytes were left out.
func (b *boundedFile) Close() error {
	if !b.truncated() {
		_, err := b.file.Write(b.overflow[:max(0, b.total-b.kept)])
		return errors.Join(err, b.file.Close())
	}
	oldest := b.total % b.kept
	_, tail, _ := bytes.Cut(slices.Concat(b.overflow[oldest:], b.overflow[:oldest]), []byte("\n"))
	note := fmt.Appendf(nil, "[perfprune left out %d bytes here]\n", b.total-b.lineEnd-int64(len(tail)))
	truncateErr := b.file.Truncate(b.lineEnd)
	_, noteErr := b.file.WriteAt(note, b.lineEnd)
	_, tailErr := b.file.WriteAt(tail, b.lineEnd+int64(len(note)))
	return errors.Join(truncateErr, noteErr, tailErr, b.file.Close())
}
