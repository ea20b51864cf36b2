package listing

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
)

// part is what the next line of an entry is expected to be.
type part uint8

const (
	none     part = iota
	wrapped       // more of a bullet that has named no commit yet
	header        // Author:, Date:
	subject       // the first paragraph of the message
	body          // more of the message, notes, or the list of files
	freeBody      // a message that is not indented: only the next entry ends it
	patch
)

// tail follows the lines that belong to the last entry. They are removed with it, and the
// hashes in them are not entries.
type tail struct {
	expect     part
	first      int // the index of the entry's first candidate
	indent     int
	isBlock    bool // it began with "commit HASH" or "From HASH"
	isEmail    bool
	bulleted   bool
	inGraph    bool
	incidental bool // it was no entry, but its lines are passed over all the same
	afterBlank bool
	bullet     line // for wrapped: the text so far
}

func (t *tail) close() { t.expect = none }

func (t *tail) start(l *line, first int, bulleted bool) {
	*t = tail{expect: body, first: first, indent: l.indent, bulleted: bulleted, bullet: t.bullet}
	t.inGraph = nodeLength(l.text) > 0
	if t.inGraph && l.text[0] == '*' && l.indent > 0 {
		t.indent = 0 // the drawing may start with spaces
	}
}

func (t *tail) startWrapped(l *line) {
	text := append(t.bullet.text[:0], l.text...)
	*t = tail{expect: wrapped, indent: l.indent, bullet: line{Span: l.Span, number: l.number, text: text}}
}

func (t *tail) blank() {
	t.afterBlank = true
	if t.expect == wrapped {
		t.close()
	}
}

var blockStart = regexp.MustCompile(`^(?:commit ([0-9a-fA-F]{7,40})(?: \(.*\))?|From ([0-9a-fA-F]{40}) Mon Sep 17 00:00:00 2001)$`)

// matchBlock returns the hash of a line that starts a multi-line entry of git log.
func matchBlock[T string | []byte](text T) (hash string, isEmail bool) {
	text = text[nodeLength(text):]
	if text = text[count(text, isSpace):]; len(text) < len("commit 1234567") || text[0] != 'c' && text[0] != 'F' {
		return "", false
	}
	match := blockStart.FindStringSubmatch(string(text))
	if match == nil {
		return "", false
	}
	return match[1] + match[2], match[2] != ""
}

func (s *scanner) startBlock(l *line, text string) bool {
	hash, isEmail := matchBlock(text)
	if hash == "" {
		return false
	}
	if t := &s.open; t.isBlock && t.expect != none {
		s.stretch(l.Start) // the blank line between two entries goes with the first
	}
	s.open.start(l, len(s.candidates), false)
	s.open.expect, s.open.isBlock, s.open.isEmail = header, true, isEmail
	s.addAt(l, candidate{Entry: Entry{Hash: hash}, form: block})
	return true
}

// entry returns the candidates that the tail belongs to.
func (s *scanner) entry() []candidate {
	if s.open.incidental {
		return nil
	}
	return s.candidates[min(s.open.first, len(s.candidates)):]
}

func (s *scanner) stretch(end int64) {
	for i := range s.entry() {
		c := &s.entry()[i]
		c.End, c.after = end, end
	}
}

// extend reports whether l belongs to the last entry.
func (s *scanner) extend(l *line) bool {
	t := &s.open
	switch t.expect {
	case none:
		return false
	case wrapped:
		return s.extendWrapped(l)
	}
	content := l.full[min(t.indent, l.indent):]
	if t.inGraph {
		if nodeLength(content) > 0 && t.startsEntry(l) {
			return false
		}
		drawing := count(content, func(c byte) bool { return isEdge(c) })
		if drawing == len(content) && t.isBlock {
			s.stretch(l.End)
			t.afterBlank = true
			return true
		}
		if drawing > 0 && drawing < len(content) && (t.isBlock || content[0] != ' ') {
			content = content[drawing:]
			return s.follow(l, content, true)
		}
	}
	if hash, isEmail := matchBlock(content); hash != "" && !isSpace(content[0]) && isEmail == t.isEmail {
		return false
	}
	return s.follow(l, content, isSpace(content[0]))
}

// startsEntry tells a node of a graph from a star in the message under its last line.
func (t *tail) startsEntry(l *line) bool {
	hash, _ := matchBlock(l.text)
	return !t.isBlock || hash != ""
}

// follow takes a line below an entry, if it is a part that can come next.
func (s *scanner) follow(l *line, content []byte, indented bool) bool {
	t, text := &s.open, bytes.TrimSpace(content)
	afterBlank := t.afterBlank
	t.afterBlank = false
	switch {
	case t.expect == header && !afterBlank:
		if !s.followHeader(text, indented) {
			return false
		}
	case t.expect == header && !t.isEmail:
		s.appendSubject(text)
		if t.expect = subject; !indented {
			t.expect = freeBody
		}
	case t.expect == subject && !afterBlank && indented:
		s.appendSubject(text)
	case t.isEmail || t.expect == freeBody:
		if t.expect = freeBody; isFence(content) && s.fenced {
			return false
		}
		if !t.isEmail { // whether it is part of the message shows only if another entry follows
			return true
		}
	case bytes.HasPrefix(content, []byte("diff --")):
		t.expect = patch
	case t.expect == patch && (indented || isPatchLine(content)), isFileLine(content, t.isBlock):
	case t.isBlock && (indented || bytes.HasPrefix(text, []byte("Notes"))):
		t.expect = body
	case indented && (isStatLine(text) || t.bulleted && !namesOwnCommit(content)):
	default:
		return false
	}
	s.stretch(l.End)
	return true
}

// namesOwnCommit reports whether a line indented under a bullet is an entry itself.
func namesOwnCommit(content []byte) bool {
	text := string(bytes.TrimSpace(content))
	found := parseLine(text)
	return len(found) > 0 && (found[0].bulleted || found[0].form == linked || found[0].form == record)
}

var rawHeaders = strings.Fields("tree parent author committer encoding gpgsig gpgsig-sha256 mergetag")

func (s *scanner) followHeader(text []byte, indented bool) bool {
	t := &s.open
	key, value := cutWord(string(text))
	switch {
	case t.isEmail && key == "Subject:":
		if strings.HasPrefix(value, "[PATCH") {
			_, value, _ = strings.Cut(value, "] ")
		}
		s.appendSubject([]byte(value))
	case t.isEmail && indented && len(s.entry()) > 0 && s.entry()[0].Subject != "":
		s.appendSubject(text)
	case indented, strings.HasSuffix(key, ":"), slices.Contains(rawHeaders, key), key == "Reflog", key == "Primary":
	default:
		return false
	}
	return true
}

func (s *scanner) appendSubject(text []byte) {
	if entry := s.entry(); len(entry) > 0 && len(entry[0].Subject) < maxSubject {
		c := &entry[0]
		c.Subject = clip(trimSpace(c.Subject + " " + string(text)))
		c.PR = history.SubjectPR(c.Subject)
	}
}

// extendWrapped joins the lines of a bullet until they name a commit or PR.
func (s *scanner) extendWrapped(l *line) bool {
	t := &s.open
	if _, isBullet := cutBullet(string(l.text)); isBullet || l.indent <= t.indent || len(t.bullet.text) > maxLine {
		t.close()
		return false
	}
	t.bullet.text, t.bullet.End = append(append(t.bullet.text, ' '), l.text...), l.End
	if !mayNameCommit(l.text) {
		return true
	}
	if hash, _, ok := cutHash(string(l.text)); ok && isMixed(hash) { // a list under a label
		t.close()
		return false
	}
	t.bullet.indent = t.indent
	whole := t.bullet
	s.scanEntries(&whole)
	return true
}

var (
	statLine = regexp.MustCompile(`\| +(?:\d+|Bin)\b[^|]*$|^\d+ files? changed|^(?:create|delete) mode \d|^rename .*%\)$|^mode change \d`)
	fileLine = regexp.MustCompile(`^(?:[ACDMRTU]\d*\t|(?:\d{1,6}|-)\t(?:\d+|-)\t|:+\d{6} )`)
)

func isStatLine(text []byte) bool { return statLine.Match(text) }

// isFileLine accepts the lines of --name-status, --numstat, --raw and --name-only.
func isFileLine(content []byte, inBlock bool) bool {
	if inBlock && (string(content) == "---" || !bytes.ContainsAny(content, " #`<[") && bytes.ContainsAny(content, "./")) {
		return !bytes.Contains(content, []byte("://"))
	}
	return (content[0] == ':' || bytes.IndexByte(content, '\t') > 0) && fileLine.Match(content)
}

var patchHeaders = strings.Fields("index new old deleted similarity dissimilarity rename copy Binary mode")

func isPatchLine(content []byte) bool {
	word, _, _ := bytes.Cut(content, []byte(" "))
	return bytes.IndexByte([]byte(`+-@\`), content[0]) >= 0 || slices.Contains(patchHeaders, string(word))
}
