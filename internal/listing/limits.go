package listing

import (
	"context"
	"io"

	"github.com/perfprune/perfprune/internal/usage"
)

const (
	maxBytes   = 2 << 30
	maxEntries = 1_000_000
	maxDepth   = 200  // of JSON
	maxSubject = 1024 // bytes kept of a title
	maxLine    = 8192 // bytes of a line that can be an entry only if it starts with a hash

	// maxDoubtful bounds the numbers and hex words that are held until the end of the input.
	maxDoubtful   = 50_000
	maxCandidates = maxEntries + maxDoubtful
)

var (
	errTooLarge = usage.Errorf("the listing is over the limit of 2 GiB after decompression; " +
		"pass only the job or step that prints the commits")
	errTooManyEntries = usage.Errorf("the listing is over the limit of 1,000,000 entries; " +
		"split it, or list a shorter range")
)

// meter counts the bytes of all the files of one input against maxBytes, and ends reading
// when ctx does.
type meter struct {
	ctx  context.Context
	in   io.Reader
	read int64
}

func (m *meter) over(in io.Reader) io.Reader {
	m.in = in
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.in.Read(p)
	if m.read += int64(n); m.read > maxBytes {
		return 0, errTooLarge
	}
	return n, err
}
