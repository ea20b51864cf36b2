// Package textio reads text as people and CI systems save it: in any common encoding, with any
// line end, with a runner's timestamps and colour codes, or exported from a spreadsheet. Of our
// own packages, it may import only usage.
//
// Call Decode first. The other readers take its output, and all offsets count bytes of that
// output.
package textio

import (
	"bufio"
	"io"
	"unicode/utf8"
)

const blockSize = 64 << 10

// Decode returns the text of r in UTF-8, without a leading byte order mark. It detects UTF-16 and
// UTF-32 by their byte order mark or their zero bytes. In any other input, a byte that is not part
// of valid UTF-8 is read as Windows-1252.
func Decode(r io.Reader) io.Reader {
	return &decoder{blockReader: newBlockReader(r)}
}

type decoder struct {
	*blockReader
	scratch []byte
	ready   []byte // decoded, and not yet read
}

func (d *decoder) Read(p []byte) (int, error) {
	for len(d.ready) == 0 {
		raw, verbatim, err := d.block()
		if err != nil {
			return 0, err
		}
		d.ready = raw
		if !verbatim {
			d.scratch = d.encoding.appendUTF8(d.scratch[:0], raw)
			d.ready = d.scratch
		}
	}
	n := copy(p, d.ready)
	d.ready = d.ready[n:]
	return n, nil
}

// blockReader reads raw input in blocks that never split a character.
type blockReader struct {
	in       *bufio.Reader
	encoding encoding
	mark     string // the byte order mark that the input began with
	started  bool
	err      error // what follows the buffered bytes
}

func newBlockReader(r io.Reader) *blockReader {
	return &blockReader{in: bufio.NewReaderSize(r, blockSize)}
}

// block returns the next raw bytes, which are valid until the next call, and whether they are UTF-8
// already. The first call detects the encoding and skips any byte order mark. At the end it returns
// io.EOF.
func (s *blockReader) block() (raw []byte, verbatim bool, err error) {
	if !s.started {
		s.started = true
		s.encoding, s.mark = detect(s.peek())
		s.discard(len(s.mark))
	}
	raw = s.peek()
	if len(raw) == 0 {
		return nil, false, s.err
	}
	if s.err == nil {
		raw = raw[:s.encoding.completeLength(raw)]
	}
	s.discard(len(raw))
	return raw, s.encoding.unit == 1 && utf8.Valid(raw), nil
}

func (s *blockReader) peek() (raw []byte) {
	if s.err == nil {
		raw, s.err = s.in.Peek(blockSize)
	} else {
		raw, _ = s.in.Peek(s.in.Buffered()) // buffered bytes cannot fail
	}
	return raw
}

func (s *blockReader) discard(n int) {
	_, _ = s.in.Discard(n) // buffered bytes cannot fail
}
