package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/usage"
)

const maxDepth = 200

var errCutOff = errors.New("the JSON is cut off")

// An objectScanner yields the outermost objects of a document, an array or JSON Lines, one at a
// time. It repairs what real files have and encoding/json refuses: comments, trailing commas, and
// Python's NaN and Infinity, which both become the string "NaN".
type objectScanner struct {
	in     *bufio.Reader
	lines  int      // how many line ends have been read
	start  int      // the line on which object starts
	arrays int      // how many arrays are open around the objects
	object []byte   // valid until the next call
	pieces [][]byte // the start of a large object, while it is being read

	skippedText bool // there was text between the objects, other than comments
}

// next reads the next top-level object into s.object. It returns io.EOF after the last one,
// errCutOff if the input ends inside an object or array, and a usage error past maxDepth.
func (s *objectScanner) next() error {
	if err := s.skipToObject(); err != nil {
		return err
	}
	s.start, s.object = s.lines+1, append(s.object[:0], '{')
	for depth := 1; depth > 0; {
		if depth+s.arrays > maxDepth {
			return s.tooDeep()
		}
		change, err := s.token()
		if errors.Is(err, io.EOF) {
			return errCutOff
		} else if err != nil {
			return err
		}
		depth += change
		s.spillLargeObject()
	}
	if s.pieces != nil {
		s.object, s.pieces = bytes.Join(append(s.pieces, s.object), nil), nil
	}
	return nil
}

// spillLargeObject moves the start of s.object to s.pieces once it is over 1 MiB, because a slice
// that grows to the size limit by appending would take several times the memory. The last bytes
// stay in s.object, since the scanner looks back at them.
func (s *objectScanner) spillLargeObject() {
	const piece, end = 1 << 20, 256
	if cut := len(s.object) - end; cut >= piece && s.object[cut] != '\\' {
		s.pieces = append(s.pieces, bytes.Clone(s.object[:cut]))
		s.object = append(s.object[:0], s.object[cut:]...)
	}
}

// skipToObject consumes the input up to and including the next object's opening brace. It skips the
// brackets and commas between objects, and lines of other text.
func (s *objectScanner) skipToObject() error {
	for inText := false; ; {
		b, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && s.arrays > 0:
			return errCutOff
		case err != nil:
			return err
		case b == '\n':
			s.lines++
			inText = false
		case inText:
		case b == '{':
			return nil
		case b == '[':
			s.arrays++
			if s.arrays > maxDepth {
				return s.tooDeep()
			}
		case b == ']':
			s.arrays = max(s.arrays-1, 0)
		case b > ' ' && b != ',':
			inText = true
			s.skippedText = s.skippedText || b != '/' && b != ';'
		}
	}
}

func (s *objectScanner) tooDeep() error {
	return usage.Errorf("line %d: the JSON is nested more than %d deep, the limit for a result file", s.lines+1, maxDepth)
}

// token copies the next byte, string or NaN to s.object, dropping comments and trailing commas. It
// returns the change in nesting depth: 1, -1 or 0.
func (s *objectScanner) token() (int, error) {
	b, err := s.in.ReadByte()
	if err != nil {
		return 0, err
	}
	switch b {
	case ' ', '\t', '\r':
		if last := s.object[len(s.object)-1]; last == ' ' || last == '\n' {
			return 0, nil
		}
		b = ' '
	case '\n':
		s.lines++
	case '"':
		return 0, s.copyString()
	case '/':
		if s.skip("/") {
			return 0, s.skipLine()
		}
	case 'N', 'n', 'I', 'i':
		if s.skip("aN") || s.skip("an") || s.skip("nfinity") || s.skip("nf") {
			s.object = append(bytes.TrimSuffix(s.object, []byte("-")), `"NaN"`...)
			return 0, nil
		}
	case '{', '[':
		s.object = append(s.object, b)
		return 1, nil
	case '}', ']':
		if text := bytes.TrimRight(s.object, " \n"); bytes.HasSuffix(text, []byte(",")) {
			text[len(text)-1] = ' '
		}
		s.object = append(s.object, b)
		return -1, nil
	}
	s.object = append(s.object, b)
	return 0, nil
}

// skip consumes text if it comes next in the input, and reports whether it did.
func (s *objectScanner) skip(text string) bool {
	if next, _ := s.in.Peek(len(text)); string(next) != text {
		return false
	}
	_, err := s.in.Discard(len(text))
	return err == nil
}

func (s *objectScanner) skipLine() error {
	for {
		if _, err := s.in.ReadSlice('\n'); err == nil {
			return s.in.UnreadByte()
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}

// copyString copies a JSON string, whose opening quote has been read, to s.object.
func (s *objectScanner) copyString() error {
	s.object = append(s.object, '"')
	for {
		part, err := s.in.ReadSlice('"')
		s.object = append(s.object, part...)
		s.lines += bytes.Count(part, []byte("\n"))
		if errors.Is(err, bufio.ErrBufferFull) {
			s.spillLargeObject()
			continue
		} else if err != nil {
			return err
		}
		text := s.object[:len(s.object)-1]
		if backslashes := len(text) - len(bytes.TrimRight(text, `\`)); backslashes%2 == 0 {
			return nil
		}
	}
}

// decode parses the current object. Invalid JSON gives a usage error that names the line. The
// result is valid until the next call of next.
func (s *objectScanner) decode() (format.Object, error) {
	var o format.Object
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(s.object, &o)); ok {
		before := s.object[:min(max(syntax.Offset-1, 0), int64(len(s.object)))]
		return nil, usage.Errorf("line %d is not valid JSON: %w", s.start+bytes.Count(before, []byte("\n")), syntax)
	}
	return o, nil
}
