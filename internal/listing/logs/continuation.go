package logs

import (
	"bytes"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

// part is the section of a multi-line entry that the next line is expected to belong to.
type part uint8

const (
	none     part = iota
	header        // Author:, Date:
	subject       // the first paragraph of the message
	body          // more of the message, notes, or the list of files
	freeBody      // a message that is not indented: only the next entry ends it
	patch
	rangeDiff // the indented diff between two versions of a commit
)

// continuation tracks the lines below the last entry that belong to it, such as its message and
// patch. They are removed with it, and the hashes in them are not entries.
type continuation struct {
	expect      part
	first       int // the index of the entry's first candidate
	indent      int
	isBlock     bool // it began with "commit HASH" or "From HASH"
	isEmail     bool
	isRaw       bool   // its header is the commit object's, with any keys
	inSignature bool   // inside a signature in that header, where a blank line does not end the header
	encoded     string // an email's subject so far
	quoted      bool
	lastLine    int
	bulleted    bool
	inGraph     bool
	isCheckout  bool // it is the commit that was checked out, so neither it nor its lines are entries
	afterBlank  bool

	startsWithHash bool // as git's output does, unlike most notes of a changelog
}

// close ends the last entry, so that no further line is added to it.
func (t *continuation) close() { t.expect = none }

// start resets t for a new entry that starts on l. first is the index that the entry's first
// candidate will have.
func (t *continuation) start(l *line, first int, bulleted, startsWithHash bool) {
	*t = continuation{expect: body, first: first, indent: l.indent, bulleted: bulleted, quoted: l.quoted, startsWithHash: startsWithHash}
	t.inGraph = oneline.GraphPrefixLength(l.text) > 0
	if t.inGraph && l.text[0] == '*' && l.indent > 0 {
		t.indent = 0 // the drawing may start with spaces
	}
}

// inUnquotedText reports whether the scanner is in a commit message or patch that is not inside a
// Markdown block quote. An indented ">" there is content, and must not be stripped.
func (t *continuation) inUnquotedText() bool {
	return !t.quoted && (t.expect == patch || t.isBlock && t.expect != none)
}

func (t *continuation) sawBlankLine() {
	t.afterBlank = !t.inSignature
}

// lastEntry returns the candidates of the most recent entry, as a subslice of s.All. It returns nil
// if that was the runner's checked-out commit, which is not recorded.
func (s *scanner) lastEntry() []candidate.Candidate {
	if s.last.isCheckout {
		return nil
	}
	return s.All[min(s.last.first, len(s.All)):]
}

// extendEntryTo moves the end of the last entry's byte range to end, so that the lines up to there
// are removed with it.
func (s *scanner) extendEntryTo(end int64) {
	for i := range s.lastEntry() {
		c := &s.lastEntry()[i]
		c.End, c.After = end, end
	}
}

// consumeContinuation reports whether l continues the last entry, as a line of its header, message,
// file list or patch does. If so, it extends the entry over l, and the caller must not look for
// candidates in it.
func (s *scanner) consumeContinuation(l *line) bool {
	t := &s.last
	if t.expect == none {
		return false
	}
	if l.number == t.lastLine { // the rest of a line that has a CR in it
		s.extendEntryTo(l.End)
		return true
	}
	content := l.full[min(t.indent, l.indent):]
	if t.inGraph {
		if oneline.GraphPrefixLength(content) > 0 && t.startsEntry(l) {
			return false
		}
		drawing := ascii.Count(content, oneline.IsGraphEdge)
		if drawing == len(content) && (t.isBlock || t.expect == patch) {
			s.extendEntryTo(l.End)
			t.sawBlankLine()
			return true
		}
		if drawing > 0 && drawing < len(content) && (t.isBlock || content[0] != ' ') {
			return s.consumePart(l, content[drawing:], true)
		}
	}
	if hash, isEmail := parseBlockStart(content); hash != "" && !ascii.IsSpace(content[0]) && isEmail == t.isEmail {
		return false
	}
	return s.consumePart(l, content, ascii.IsSpace(content[0]))
}

// startsEntry reports whether a line with a "*" is the next node of a graph, and not a bullet in a
// message or patch.
func (t *continuation) startsEntry(l *line) bool {
	if t.isBlock {
		hash, _ := parseBlockStart(l.text)
		return hash != ""
	}
	text, _ := oneline.CutBullet(string(l.text))
	_, _, hasHash := oneline.CutHash(oneline.CutPrefix(text))
	return hasHash || t.expect != patch
}

// consumePart does the work of consumeContinuation for a line whose shared indentation and graph
// drawing have been removed, leaving content. If the line can come next in the last entry, it
// extends the entry, updates its subject and the expected part, and returns true.
func (s *scanner) consumePart(l *line, content []byte, indented bool) bool {
	t, text := &s.last, bytes.TrimSpace(content)
	afterBlank := t.afterBlank
	t.afterBlank = false
	switch {
	case t.expect == rangeDiff:
		if !indented || isRangeDiff(string(text)) {
			return false
		}
	case t.expect == header && !afterBlank:
		if !s.consumeHeader(text, indented) {
			return false
		}
	case t.expect == header && !t.isEmail:
		s.appendSubject(text)
		t.expect = subject
		if !indented {
			t.expect = freeBody
		}
	case t.expect == subject && !afterBlank && indented && string(text) != "---":
		s.appendSubject(text)
	case t.isEmail || t.expect == freeBody:
		t.expect = freeBody
		if oneline.IsFence(content) && s.fenced {
			return false
		}
		if !t.isEmail { // the line is added to the entry only when another entry follows, as it may be other text
			return true
		}
	case bytes.HasPrefix(content, []byte("diff --")):
		t.expect = patch
	case t.expect == patch && (indented || isPatchLine(content)), isFileLine(content):
	case !indented && (t.isBlock || !l.inCILog && !t.bulleted) && isPath(content, t.isBlock):
	case t.isBlock && (indented || bytes.HasPrefix(text, []byte("Notes")) || string(text) == "---"):
		t.expect = body
	case indented && (statLine.Match(text) || t.bulleted && !namesOwnCommit(content)):
	default:
		return false
	}
	s.extendEntryTo(l.End)
	t.lastLine = l.number
	return true
}

// namesOwnCommit reports whether a line indented under a bullet is an entry itself.
func namesOwnCommit(content []byte) bool {
	found := oneline.Parse(string(bytes.TrimSpace(content)))
	return len(found) > 0 && (found[0].Bulleted || found[0].Form == candidate.Linked)
}
