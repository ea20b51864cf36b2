// Package jsonlist reads the commits and PRs in JSON: replies of GitHub's APIs, the output of gh,
// JSON lines, and perfprune's own output. It records where each element is, so that one can be
// removed and leave valid JSON. Of the packages under listing, it may import table and what that
// imports.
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

// Detect reports whether head, the start of a file, is JSON or JSON lines. It also accepts a file
// whose first value is malformed, so that Read can report the error. It rejects a log that has
// other text after a valid value.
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

// Opens is a quick test for whether text starts a JSON object or array.
func Opens(text []byte) bool {
	if len(text) == 0 || text[0] != '[' && text[0] != '{' {
		return false
	}
	rest := bytes.TrimLeft(text, "[{ \t\r\n")
	return len(rest) == 0 || rest[0] == '"' || rest[0] == '}' || rest[0] == ']' && !bytes.HasPrefix(text, []byte("[ ] "))
}

// Read adds the entries of a JSON file to found, with a warning if some list elements are entries
// and others are not. Malformed or truncated JSON is a usage error that names the line.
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
	if len(walker.found) > 0 && walker.firstOtherLine > 0 {
		found.Warnf("line %d: an element of the JSON names no commit or PR", walker.firstOtherLine)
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
	lineAt         func(offset int64) int // offsets must not decrease
	found          []candidate.Candidate
	depth          int
	sawList        bool
	elements       int // in the lists, but not lists themselves
	firstOtherLine int // the line of an element that is no entry
}

func newWalker(text io.Reader, lineAt func(int64) int) *walker {
	w := &walker{Decoder: json.NewDecoder(text), lineAt: lineAt}
	w.UseNumber()
	return w
}

// walk reads each top-level value, and adds the entries to w.found.
func (w *walker) walk() error {
	for w.More() {
		start, before := w.InputOffset(), len(w.found)
		e, err := w.element()
		if err != nil {
			return err
		}
		at := candidate.LocationOf(textio.Span{Start: start, End: w.InputOffset()})
		at.After = math.MaxInt64 // a value goes with its line end, and the last one with all that follows
		if w.More() {
			at.After = w.InputOffset()
		}
		if e.Line > 0 && len(w.found) == before {
			w.found = candidate.Append(w.found, candidate.Candidate{Entry: e, Location: at})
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

// element reads the next JSON value, and returns the entry that it describes. If it describes none,
// the result's Line is 0. Entries in lists inside the value are added to w.found.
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
		w.elements++
		if e.Line == 0 && len(w.found) == before && w.firstOtherLine == 0 {
			w.firstOtherLine = line
		}
	}
	return e, nil
}

// value reads the rest of the value that starts with token, and records its strings and numbers in
// fields. If holdsEntries is set, an array here is a list of possible entries.
func (w *walker) value(token json.Token, path string, fields fields, holdsEntries bool) error {
	delim, isDelim := token.(json.Delim)
	if !isDelim {
		fields.record(path, token)
		return nil
	}
	w.depth++
	if w.depth > maxDepth {
		return usage.Errorf("line %d: the JSON is over the limit of %d levels of nesting", w.lineAt(w.InputOffset()), maxDepth)
	}
	var err error
	if delim == '[' && holdsEntries {
		err = w.list()
	} else {
		err = w.members(delim, path, fields, holdsEntries)
	}
	w.depth--
	if err == nil {
		_, err = w.Token()
	}
	return err
}

// members reads the members of an object or array whose opening bracket has been read, and records
// their strings and numbers in fields.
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

// list reads the elements of an array whose opening bracket has been read. It adds those that are
// entries to w.found, with locations that allow removing each together with one comma.
func (w *walker) list() error {
	w.sawList = true
	at := candidate.Location{Before: w.InputOffset(), After: w.InputOffset()}
	for more := w.More(); more; at.Before = at.End {
		before := len(w.found)
		e, err := w.element()
		if err != nil {
			return err
		}
		at.Span = textio.Span{Start: at.After, End: w.InputOffset()}
		at.After, more = at.End, w.More()
		if more {
			at.After = w.InputOffset() + int64(len(","))
		}
		if e.Line > 0 { // the entry replaces those nested in it, such as a PR's commits
			w.found = candidate.Append(w.found[:before], candidate.Candidate{Entry: e, Location: at})
		}
		if len(w.found) > candidate.MaxEntries {
			return candidate.ErrTooManyEntries
		}
	}
	return nil
}

// Find returns the entries in a piece of JSON that was taken from a longer text. Their locations
// are offsets in that piece. firstOtherLine is the line of the first list element that is no entry,
// or 0. After a syntax error it returns the error and the entries found before it.
func Find(text []byte, lineAt func(offset int64) int) (found []candidate.Candidate, firstOtherLine int, err error) {
	w := newWalker(bytes.NewReader(text), lineAt)
	err = w.walk()
	return w.found, w.firstOtherLine, err
}
