package jsonlist

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

const maxDepth = 200

// Detect reports whether head starts a file of JSON values, sound or not. Text that only has a
// sound value at its start, as a log may, is not one.
func Detect(head []byte) bool {
	if !Opens(bytes.TrimSpace(head)) {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(head))
	for values := 0; ; values++ {
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return values == 0 || !errors.As(err, new(*json.SyntaxError))
		}
		if value[0] != '{' && value[0] != '[' {
			return false
		}
	}
}

func Opens(text []byte) bool {
	if len(text) == 0 || text[0] != '[' && text[0] != '{' {
		return false
	}
	rest := bytes.TrimLeft(text, "[{ \t\r\n")
	return len(rest) == 0 || rest[0] == '"' || rest[0] == '}' || rest[0] == ']' && !bytes.HasPrefix(text, []byte("[ ] "))
}

func Read(text io.Reader, found *candidate.Set) error {
	lines := &lineCounter{in: text, number: 1}
	walker := newWalker(lines, lines.lineAt)
	err := walker.walk()
	var syntax *json.SyntaxError
	switch {
	case errors.As(err, &syntax):
		return usage.Errorf("line %d: the JSON is not valid: %v", lines.lineAt(walker.InputOffset()), err)
	case lines.atEnd && (errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)):
		return usage.Errorf("the JSON is cut short at line %d; save it again", lines.lineAt(lines.read))
	case err != nil:
		return err
	}
	found.SawText, found.SawEmptyList = true, found.SawEmptyList || walker.sawList && walker.elements == 0
	for _, c := range walker.found {
		c.After = min(c.After, lines.read)
		found.Add(c)
	}
	if len(walker.found) > 0 && walker.firstStray > 0 {
		found.Warnf("line %d: an element of the JSON names no commit or PR", walker.firstStray)
	}
	return found.CheckCount()
}

// The keys under which GitHub's REST and GraphQL replies, gh and perfprune keep a list.
var listKeys = strings.Fields(`commits include entries items nodes edges data repository pullrequests pullrequest
	history target ref defaultbranchref object search values prs pulls`)

// walker finds the entries in a stream of JSON values. An entry is a value at the top, or an
// element of a list there or under listKeys.
type walker struct {
	*json.Decoder
	lineAt     func(offset int64) int // offsets must not decrease
	found      []candidate.Candidate
	depth      int
	sawList    bool
	elements   int // in the lists, but not lists themselves
	firstStray int // the line of an element that is no entry
}

func newWalker(text io.Reader, lineAt func(int64) int) *walker {
	w := &walker{Decoder: json.NewDecoder(text), lineAt: lineAt}
	w.UseNumber()
	return w
}

func (w *walker) walk() error {
	for w.More() {
		start, before := w.InputOffset(), len(w.found)
		e, err := w.element()
		if err != nil {
			return err
		}
		at := candidate.PlaceOf(textio.Span{Start: start, End: w.InputOffset()})
		if at.After = math.MaxInt64; w.More() { // with the line end, or all that follows
			at.After = w.InputOffset()
		}
		if e.Line > 0 && len(w.found) == before {
			w.found = candidate.Append(w.found, candidate.Candidate{Entry: e, Place: at})
		}
		if len(w.found) > candidate.MaxEntries {
			return candidate.ErrTooManyEntries
		}
	}
	if _, err := w.Token(); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// element reads a value that may be an entry. If it is none, the Entry's Line is 0.
func (w *walker) element() (entry.Entry, error) {
	token, err := w.Token()
	if err != nil {
		return entry.Entry{}, err
	}
	line, before := w.lineAt(w.InputOffset()-1), len(w.found)
	fields := fields{}
	if err := w.value(token, "", fields, true); err != nil {
		return entry.Entry{}, err
	}
	e := fields.entry()
	if e.Hash != "" || e.PR > 0 {
		e.Line = line
	}
	if w.depth > 0 && token != json.Delim('[') {
		if w.elements++; e.Line == 0 && len(w.found) == before && w.firstStray == 0 {
			w.firstStray = line
		}
	}
	return e, nil
}

// value reads the rest of the value that token starts, noting its scalars in fields.
func (w *walker) value(token json.Token, path string, fields fields, holdsEntries bool) error {
	delim, isDelim := token.(json.Delim)
	if !isDelim {
		fields.note(path, token)
		return nil
	}
	if w.depth++; w.depth > maxDepth {
		return usage.Errorf("line %d: the JSON is over the limit of %d levels of nesting", w.lineAt(w.InputOffset()), maxDepth)
	}
	var err error
	if delim == '[' && holdsEntries {
		err = w.list()
	} else {
		err = w.members(delim, path, fields, holdsEntries)
	}
	if w.depth--; err == nil {
		_, err = w.Token()
	}
	return err
}

func (w *walker) members(delim json.Delim, path string, fields fields, holdsEntries bool) error {
	for w.More() {
		key := "*"
		if delim == '{' {
			token, err := w.Token()
			if err != nil {
				return err
			}
			name, _ := token.(string)
			key = textio.ColumnKey(name[:min(len(name), 40)])
		}
		token, err := w.Token()
		if err != nil {
			return err
		}
		w.lineAt(w.InputOffset()) // lets the counter forget the lines passed
		if err := w.value(token, path+"."+key, fields, holdsEntries && slices.Contains(listKeys, key)); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) list() error {
	w.sawList = true
	at := candidate.Place{Before: w.InputOffset(), After: w.InputOffset()}
	for more := w.More(); more; at.Before = at.End {
		before := len(w.found)
		e, err := w.element()
		if err != nil {
			return err
		}
		at.Span = textio.Span{Start: at.After, End: w.InputOffset()}
		if at.After, more = at.End, w.More(); more {
			at.After = w.InputOffset() + int64(len(","))
		}
		if e.Line > 0 { // a PR stands for the commits in it
			w.found = candidate.Append(w.found[:before], candidate.Candidate{Entry: e, Place: at})
		}
		if len(w.found) > candidate.MaxEntries {
			return candidate.ErrTooManyEntries
		}
	}
	return nil
}

// Find returns the entries of JSON that is part of a longer text, and the line of the first list
// element that is no entry, or 0. After a syntax error it returns the entries before it.
func Find(text []byte, lineAt func(offset int64) int) (found []candidate.Candidate, firstStray int, err error) {
	w := newWalker(bytes.NewReader(text), lineAt)
	err = w.walk()
	return w.found, w.firstStray, err
}
