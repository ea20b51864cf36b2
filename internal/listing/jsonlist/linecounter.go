package jsonlist

import (
	"errors"
	"io"

	"github.com/perfprune/perfprune/internal/usage"
)

// lineCounter is a reader that can tell the line number of an offset that has been read.
type lineCounter struct {
	in     io.Reader
	unseen []byte // read, and past the last offset asked for
	read   int64
	number int
	lastCR bool
	atEnd  bool
}

// maxJSONValue bounds one string or one stretch of white space, which the decoder holds whole.
const maxJSONValue = 8 << 20

func (c *lineCounter) Read(p []byte) (int, error) {
	if len(c.unseen) > maxJSONValue {
		return 0, usage.Errorf("line %d: a value in the JSON is over the limit of 8 MiB", c.number)
	}
	n, err := c.in.Read(p)
	c.unseen, c.read, c.atEnd = append(c.unseen, p[:n]...), c.read+int64(n), errors.Is(err, io.EOF)
	return n, err
}

// lineAt returns the line number of a byte offset. It forgets the text before the offset, so
// offsets must not decrease from one call to the next.
func (c *lineCounter) lineAt(offset int64) int {
	n := max(0, len(c.unseen)-int(c.read-offset))
	for _, b := range c.unseen[:n] {
		if b == '\r' || b == '\n' && !c.lastCR {
			c.number++
		}
		c.lastCR = b == '\r'
	}
	c.unseen = c.unseen[n:]
	return c.number
}
