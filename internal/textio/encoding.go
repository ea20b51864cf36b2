package textio

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// encoding decodes one character at a time, so that Cut can tell which raw bytes a piece of
// decoded text came from.
type encoding struct {
	unit  int // bytes in a code unit
	order binary.ByteOrder
}

const byteOrderMark = "\uFEFF"

// UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
var encodings = []struct {
	encoding
	mark string
}{
	{encoding{4, binary.LittleEndian}, "\xff\xfe\x00\x00"},
	{encoding{4, binary.BigEndian}, "\x00\x00\xfe\xff"},
	{encoding{2, binary.LittleEndian}, "\xff\xfe"},
	{encoding{2, binary.BigEndian}, "\xfe\xff"},
	{encoding{unit: 1}, byteOrderMark},
}

// detect guesses the encoding from the first bytes of a file, and returns it with the byte order
// mark that they start with, if any. The default is UTF-8.
func detect(head []byte) (_ encoding, mark string) {
	for _, known := range encodings {
		if bytes.HasPrefix(head, []byte(known.mark)) {
			return known.encoding, known.mark
		}
	}
	for _, known := range encodings {
		if known.unit > 1 && known.isMostlyASCII(head[:min(len(head), 4096)]) {
			return known.encoding, ""
		}
	}
	return encoding{unit: 1}, ""
}

// isMostlyASCII reports whether over a third of head's characters are ASCII when it is decoded as
// e. This detects UTF-16 and UTF-32 without a byte order mark.
func (e encoding) isMostlyASCII(head []byte) bool {
	ascii, all := 0, 0
	for ; len(head) >= e.unit; all++ {
		r, size := e.next(head)
		if r > 0 && r < utf8.RuneSelf {
			ascii++
		}
		head = head[size:]
	}
	return ascii > 1 && 3*ascii > all
}

// next decodes the first character of raw, and returns it with its size in bytes. An invalid byte
// in UTF-8 is read as Windows-1252, and other invalid input as utf8.RuneError.
func (e encoding) next(raw []byte) (r rune, size int) {
	switch {
	case len(raw) < e.unit:
		return utf8.RuneError, len(raw)
	case e.unit == 1:
		r, size = utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(raw[0])
		}
		return r, size
	case e.unit == 2:
		r = rune(e.order.Uint16(raw))
		if utf16.IsSurrogate(r) && len(raw) >= 4 {
			if pair := utf16.DecodeRune(r, rune(e.order.Uint16(raw[2:]))); pair != utf8.RuneError {
				return pair, 4
			}
		}
	default:
		r = rune(e.order.Uint32(raw))
	}
	if !utf8.ValidRune(r) {
		r = utf8.RuneError
	}
	return r, e.unit
}

// completeLength returns the length of raw without a last character that may be cut off.
func (e encoding) completeLength(raw []byte) int {
	n := len(raw) - len(raw)%e.unit
	switch e.unit {
	case 1:
		for i := max(0, n-utf8.UTFMax+1); i < n; i++ {
			if !utf8.FullRune(raw[i:]) {
				return i
			}
		}
	case 2:
		const surrogateMask, highSurrogate = 0xfc00, 0xd800
		if e.order.Uint16(raw[n-2:])&surrogateMask == highSurrogate {
			return n - 2
		}
	}
	return n
}

func (e encoding) appendUTF8(text, raw []byte) []byte {
	for len(raw) > 0 {
		if e.unit == 1 && raw[0] < utf8.RuneSelf {
			text, raw = append(text, raw[0]), raw[1:]
			continue
		}
		r, size := e.next(raw)
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return text
}
