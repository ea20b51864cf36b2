package textio

import (
	"bytes"
	"errors"
	"io"
	"math/bits"
)

// maxLine is the length from which a line is too long to hold. Lines reports it with TooLong set.
const maxLine = 1 << 20

// Line is one line of text. Its Span includes the line end, and its Text does not.
type Line struct {
	Span
	Number  int    // 1-based
	Text    []byte // valid until the next call of Next
	TooLong bool   // it was skipped, and Text is empty
}

// Lines reads lines in constant memory. A line ends at LF, CRLF or a lone CR. In text that also
// has LFs, a lone CR, as in a progress bar, does not advance the line number, so that numbers
// match those of grep -n.
type Lines struct {
	in      io.Reader
	buffer  []byte
	unread  []byte
	toLF    int  // the bytes of unread known to hold no LF
	sawLF   bool // after an LF, a lone CR does not advance the line number
	sameRow bool // the last line ended in such a CR
	line    Line
	err     error
}

// NewLines reads the lines of decoded text.
func NewLines(text io.Reader) *Lines {
	size := blockSize
	if inMemory, ok := text.(interface{ Len() int }); ok {
		// A power of two, so that doubling reaches maxLine exactly.
		size = min(size, 1<<bits.Len(uint(inMemory.Len())))
	}
	return &Lines{in: text, buffer: make([]byte, size)}
}

// Line returns the line that Next found.
func (l *Lines) Line() Line { return l.line }

// Current is Line without the copy, for loops over a large log. Next overwrites the result.
func (l *Lines) Current() *Line { return &l.line }

// Err returns the error that stopped Next, or nil at the end of the text.
func (l *Lines) Err() error {
	if errors.Is(l.err, io.EOF) {
		return nil
	}
	return l.err
}

// Next moves to the next line, and reports whether there is one.
func (l *Lines) Next() bool {
	skipped := 0
	for {
		length, size := l.split()
		if size > 0 || (l.err != nil && skipped > 0) {
			l.consumeLine(length, size, skipped)
			return true
		}
		if l.err != nil {
			return false
		}
		if len(l.unread) >= maxLine {
			n := len(l.unread) - 1 // the last byte may be half of a CRLF
			skipped, l.unread, l.toLF = skipped+n, l.unread[n:], 0
		}
		l.fill()
	}
}

// split returns the length of the first unread line without its line end, and its size with it.
// Both are 0 if more input is needed to find the end. It consumes nothing, but notes in toLF and sawLF
// how far it has searched.
func (l *Lines) split() (length, size int) {
	if lf := bytes.IndexByte(l.unread[l.toLF:], '\n'); lf >= 0 {
		l.toLF, l.sawLF = l.toLF+lf, true
	} else {
		l.toLF = len(l.unread)
	}
	length = bytes.IndexByte(l.unread[:l.toLF], '\r')
	if length < 0 {
		length = l.toLF
	}
	switch rest := l.unread[length:]; {
	case len(rest) > 0 && rest[0] == '\n':
		return length, length + 1
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return length, length + 2
	case bytes.HasPrefix(rest, []byte("\r\r\n")): // CRLF that was converted once more
		return length, length + 3
	case len(rest) > 2 || errors.Is(l.err, io.EOF) || len(rest) == 2 && len(l.unread) >= maxLine:
		return length, length + min(1, len(rest))
	}
	return 0, 0
}

// consumeLine makes the first size unread bytes the current line, of which length are its text.
// skipped is how many bytes of an overlong line were already discarded.
func (l *Lines) consumeLine(length, size, skipped int) {
	if !l.sameRow {
		l.line.Number++
	}
	l.sameRow = l.sawLF && size > 0 && l.unread[size-1] == '\r'
	l.line.Span = Span{l.line.End, l.line.End + int64(skipped+size)}
	l.line.Text, l.line.TooLong = l.unread[:length:length], skipped > 0
	if l.line.TooLong {
		l.line.Text = nil
	}
	l.unread, l.toLF = l.unread[size:], max(0, l.toLF-size)
}

func (l *Lines) fill() {
	if len(l.unread) == len(l.buffer) {
		l.buffer = make([]byte, 2*len(l.buffer))
	}
	n := copy(l.buffer, l.unread)
	for n < len(l.buffer) && l.err == nil {
		var read int
		read, l.err = l.in.Read(l.buffer[n:])
		n += read
	}
	l.unread = l.buffer[:n]
}
