package textio

import "bytes"

const (
	escape = 0x1b
	bell   = 0x07
)

// stripEscapes returns line without terminal control sequences. It never writes to line.
func stripEscapes(line []byte) []byte {
	start, end := findEscape(line)
	for start == 0 {
		line = line[end:]
		start, end = findEscape(line)
	}
	if start < 0 {
		return line
	}
	text := make([]byte, 0, len(line))
	for ; start >= 0; start, end = findEscape(line) {
		text, line = append(text, line[:start]...), line[end:]
	}
	return append(text, line...)
}

func findEscape(line []byte) (start, end int) {
	start = bytes.IndexByte(line, escape)
	if start < 0 {
		return -1, -1
	}
	return start, start + 1 + escapeLength(line[start+1:])
}

// escapeLength returns the length of the rest of a terminal escape sequence, given the bytes after
// its ESC.
func escapeLength(s []byte) int {
	switch {
	case len(s) == 0:
		return 0
	case bytes.HasPrefix(s, []byte("[8mha:")): // a Jenkins console note, hidden up to the next ESC
		if end := bytes.IndexByte(s, escape); end >= 0 {
			return end
		}
		return len(s)
	case s[0] == '[':
		return throughFinalByte(s, 1, '?')
	case s[0] == ']' || s[0] == '_' || s[0] == 'P' || s[0] == '^':
		for i, c := range s {
			if c == bell {
				return i + 1
			}
			if c == escape {
				return i
			}
		}
		return len(s)
	}
	return throughFinalByte(s, 0, '/')
}

// throughFinalByte returns the index just past an escape sequence whose parameters start at s[i].
// Those are the bytes from space to lastParameter, and one final byte follows them.
func throughFinalByte(s []byte, i int, lastParameter byte) int {
	for i < len(s) && s[i] >= ' ' && s[i] <= lastParameter {
		i++
	}
	if i < len(s) && s[i] > lastParameter && s[i] <= '~' {
		i++
	}
	return i
}

// What gh, browsers and editors show in place of an ESC.
var visibleEscapes = [][]byte{[]byte("^["), []byte("\uFFFD"), []byte("␛")}

// stripVisibleColour removes the colour codes in which ESC has been replaced by a printable
// stand-in, such as "^[".
func stripVisibleColour(line []byte) []byte {
	var text []byte
	kept := 0
	for at := 0; ; {
		bracket := bytes.IndexByte(line[at:], '[')
		if bracket < 0 {
			break
		}
		bracket += at
		at = bracket + 1
		for at < len(line) && (isDigit(line[at]) || line[at] == ';') {
			at++
		}
		if at == len(line) || line[at] != 'm' && line[at] != 'K' {
			continue
		}
		for _, visible := range visibleEscapes {
			if before, ok := bytes.CutSuffix(line[kept:bracket], visible); ok {
				text, kept = append(text, before...), at+1
				break
			}
		}
	}
	if kept == 0 {
		return line
	}
	return append(text, line[kept:]...)
}
