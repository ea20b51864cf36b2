package logs

import (
	"bytes"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

// part is what the next line of an entry is expected to be.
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

// tail follows the lines that belong to the last entry. They are removed with it, and the
// hashes in them are not entries.
type tail struct {
	expect     part
	first      int // the index of the entry's first candidate
	indent     int
	isBlock    bool // it began with "commit HASH" or "From HASH"
	isEmail    bool
	isRaw      bool   // its header is the commit object's, with any keys
	inArmour   bool   // within a signature there, which has blank lines
	encoded    string // an email's subject so far
	quoted     bool
	lastLine   int
	bulleted   bool
	inGraph    bool
	incidental bool // it was no entry, but its lines are passed over all the same
	afterBlank bool

	startsWithHash bool // as git's output does, unlike most notes of a changelog
}

func (t *tail) close() { t.expect = none }

func (t *tail) start(l *line, first int, bulleted, startsWithHash bool) {
	*t = tail{expect: body, first: first, indent: l.indent, bulleted: bulleted, quoted: l.quoted, startsWithHash: startsWithHash}
	t.inGraph = oneline.NodeLength(l.text) > 0
	if t.inGraph && l.text[0] == '*' && l.indent > 0 {
		t.indent = 0 // the drawing may start with spaces
	}
}

// inUnquotedText reports whether an indented ">" would be part of a message or a patch.
func (t *tail) inUnquotedText() bool {
	return !t.quoted && (t.expect == patch || t.isBlock && t.expect != none)
}

func (t *tail) blank() {
	t.afterBlank = !t.inArmour
}

// entry returns the candidates that the tail belongs to.
func (s *scanner) entry() []candidate.Candidate {
	if s.open.incidental {
		return nil
	}
	return s.All[min(s.open.first, len(s.All)):]
}

func (s *scanner) stretch(end int64) {
	for i := range s.entry() {
		c := &s.entry()[i]
		c.End, c.After = end, end
	}
}

// extend reports whether l belongs to the last entry.
func (s *scanner) extend(l *line) bool {
	t := &s.open
	if t.expect == none {
		return false
	}
	if l.number == t.lastLine { // the rest of a line that has a CR in it
		s.stretch(l.End)
		return true
	}
	content := l.full[min(t.indent, l.indent):]
	if t.inGraph {
		if oneline.NodeLength(content) > 0 && t.startsEntry(l) {
			return false
		}
		drawing := ascii.Count(content, oneline.IsEdge)
		if drawing == len(content) && (t.isBlock || t.expect == patch) {
			s.stretch(l.End)
			t.blank()
			return true
		}
		if drawing > 0 && drawing < len(content) && (t.isBlock || content[0] != ' ') {
			content = content[drawing:]
			return s.follow(l, content, true)
		}
	}
	if hash, isEmail := matchBlock(content); hash != "" && !ascii.IsSpace(content[0]) && isEmail == t.isEmail {
		return false
	}
	return s.follow(l, content, ascii.IsSpace(content[0]))
}

// startsEntry tells a node of a graph from a star in the message under its last line.
func (t *tail) startsEntry(l *line) bool {
	if t.isBlock {
		hash, _ := matchBlock(l.text)
		return hash != ""
	}
	text, _ := oneline.CutBullet(string(l.text))
	_, _, hasHash := oneline.CutHash(oneline.CutLead(text))
	return hasHash || t.expect != patch
}

// follow takes a line below an entry, if it is a part that can come next.
func (s *scanner) follow(l *line, content []byte, indented bool) bool {
	t, text := &s.open, bytes.TrimSpace(content)
	afterBlank := t.afterBlank
	t.afterBlank = false
	switch {
	case t.expect == rangeDiff:
		if !indented || isRangeDiff(string(text)) {
			return false
		}
	case t.expect == header && !afterBlank:
		if !s.followHeader(text, indented) {
			return false
		}
	case t.expect == header && !t.isEmail:
		s.appendSubject(text)
		if t.expect = subject; !indented {
			t.expect = freeBody
		}
	case t.expect == subject && !afterBlank && indented && string(text) != "---":
		s.appendSubject(text)
	case t.isEmail || t.expect == freeBody:
		if t.expect = freeBody; oneline.IsFence(content) && s.fenced {
			return false
		}
		if !t.isEmail { // whether it is part of the message shows only if another entry follows
			return true
		}
	case bytes.HasPrefix(content, []byte("diff --")):
		t.expect = patch
	case t.expect == patch && (indented || isPatchLine(content)), isFileLine(content):
	case !indented && (t.isBlock || !l.logged && !t.bulleted) && isPath(content, t.isBlock):
	case t.isBlock && (indented || bytes.HasPrefix(text, []byte("Notes")) || string(text) == "---"):
		t.expect = body
	case indented && (isStatLine(text) || t.bulleted && !namesOwnCommit(content)):
	default:
		return false
	}
	s.stretch(l.End)
	t.lastLine = l.number
	return true
}

// namesOwnCommit reports whether a line indented under a bullet is an entry itself.
func namesOwnCommit(content []byte) bool {
	text := string(bytes.TrimSpace(content))
	found := oneline.Parse(text)
	return len(found) > 0 && (found[0].Bulleted || found[0].Form == candidate.Linked)
}
