package archive

import (
	"context"
	"io"

	"github.com/perfprune/perfprune/internal/usage"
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

const maxBytes = 2 << 30

var errTooLarge = usage.Errorf("the listing is over the limit of 2 GiB after decompression; " +
	"pass only the job or step that prints the commits")
