package archive

import (
	"context"
	"io"

	"github.com/perfprune/perfprune/internal/usage"
)

// limiter is a reader that fails with errTooLarge once the files of one input add up to more than
// maxBytes, and with the context's error once that is done.
type limiter struct {
	ctx  context.Context
	in   io.Reader
	read int64
}

// wrap switches m to reading from in, without resetting its byte count, and returns m.
func (m *limiter) wrap(in io.Reader) io.Reader {
	m.in = in
	return m
}

func (m *limiter) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.in.Read(p)
	m.read += int64(n)
	if m.read > maxBytes {
		return 0, errTooLarge
	}
	return n, err
}

const maxBytes = 2 << 30

var errTooLarge = usage.Errorf("the listing is over the limit of 2 GiB after decompression; " +
	"pass only the job or step that prints the commits")
