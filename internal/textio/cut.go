package textio

import (
	"bufio"
	"errors"
	"io"
	"unicode/utf8"
)

// Span is a half-open range of byte offsets in decoded text.
type Span struct{ Start, End int64 }

// Cut copies original to w without the given spans, which must be sorted by Start. The spans are
// offsets in the decoded text, but original is not re-encoded: all other bytes stay as they are.
func Cut(w io.Writer, original io.Reader, spans []Span) error {
	in := newBlockReader(original)
	c := cutter{out: bufio.NewWriterSize(w, blockSize), spans: spans}
	for first := true; ; first = false {
		raw, verbatim, err := in.block()
		if first {
			_, _ = c.out.WriteString(in.mark) // a bufio.Writer repeats its error later
		}
		if errors.Is(err, io.EOF) {
			return c.out.Flush()
		}
		if err != nil {
			return err
		}
		if err := c.copy(raw, verbatim, in.encoding); err != nil {
			return err
		}
	}
}

type cutter struct {
	out    *bufio.Writer
	spans  []Span
	offset int64
}

// copy writes the parts of a block of raw input that lie outside the spans. Offsets count decoded
// text, so unless the block is valid UTF-8 already (verbatim), it decodes each character to learn
// its length.
func (c *cutter) copy(raw []byte, verbatim bool, e encoding) error {
	for len(raw) > 0 {
		length, keep := c.nextSegment(len(raw) * utf8.UTFMax)
		size, decoded := 0, 0
		if verbatim {
			size = min(length, len(raw))
			decoded = size
		}
		for decoded < length && size < len(raw) {
			r, n := e.next(raw[size:])
			size, decoded = size+n, decoded+utf8.RuneLen(r)
		}
		if keep {
			if _, err := c.out.Write(raw[:size]); err != nil {
				return err
			}
		}
		raw, c.offset = raw[size:], c.offset+int64(decoded)
	}
	return nil
}

// nextSegment reports whether the next decoded byte is kept, and for how many bytes, up to limit,
// that stays so.
func (c *cutter) nextSegment(limit int) (length int, keep bool) {
	for len(c.spans) > 0 && c.spans[0].End <= c.offset {
		c.spans = c.spans[1:]
	}
	switch {
	case len(c.spans) == 0:
		return limit, true
	case c.offset < c.spans[0].Start:
		return int(min(int64(limit), c.spans[0].Start-c.offset)), true
	default:
		return int(min(int64(limit), c.spans[0].End-c.offset)), false
	}
}
