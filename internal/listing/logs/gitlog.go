package logs

import (
	"bytes"
	"mime"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

var blockStart = regexp.MustCompile(`^(?:commit ([0-9a-fA-F]{7,40})(?: [0-9a-f]{7,40})*(?: \(.*\))?|From ([0-9a-fA-F]{40}) Mon Sep 17 00:00:00 2001)$`)

// parseBlockStart parses the first line of a multi-line entry: "commit HASH" from git log, or "From
// HASH" from a patch email. hash is "" for any other line.
func parseBlockStart[T string | []byte](text T) (hash string, isEmail bool) {
	text = text[oneline.GraphPrefixLength(text):]
	text = text[ascii.Count(text, ascii.IsSpace):]
	if len(text) < len("commit 1234567") || text[0] != 'c' && text[0] != 'F' {
		return "", false
	}
	match := blockStart.FindStringSubmatch(string(text))
	if match == nil {
		return "", false
	}
	return match[1] + match[2], match[2] != ""
}

// scanBlockStart reports whether l is "commit HASH" or "From HASH". If so, it starts a multi-line
// entry and adds its candidate.
func (s *scanner) scanBlockStart(l *line, text string) bool {
	hash, isEmail := parseBlockStart(text)
	if hash == "" {
		return false
	}
	if t := &s.last; t.isBlock && t.expect != none {
		s.extendEntryTo(l.Start) // the blank line between two entries goes with the first
	}
	s.last.start(l, len(s.All), false, true)
	s.last.expect, s.last.isBlock, s.last.isEmail = header, true, isEmail
	s.addAt(l, candidate.Candidate{Entry: entry.Entry{Hash: hash}, Form: candidate.Block})
	return true
}

// consumeHeader reports whether a line is part of a commit's header in git log or a patch email,
// such as "Author:". An email's "Subject:" line also sets the last entry's subject.
func (s *scanner) consumeHeader(text []byte, indented bool) bool {
	t := &s.last
	key, value := oneline.CutWord(string(text))
	switch {
	case t.isEmail && key == "Subject:":
		s.setEmailSubject(value)
	case t.isEmail && indented && t.encoded != "":
		s.setEmailSubject(t.encoded + " " + string(text))
	case t.isRaw || key == "tree":
		t.isRaw = true
		t.inSignature = (t.inSignature || key == "mergetag" || strings.HasPrefix(value, "-----BEGIN")) && key != "-----END"
	default:
		return indented || strings.HasSuffix(key, ":") || key == "Reflog" || key == "Primary"
	}
	return true
}

// setEmailSubject sets the last entry's subject from an email header, after decoding MIME words and
// removing "[PATCH …]".
func (s *scanner) setEmailSubject(encoded string) {
	s.last.encoded = candidate.ClipSubject(encoded)
	if decoded, err := new(mime.WordDecoder).DecodeHeader(encoded); err == nil {
		encoded = decoded
	}
	if strings.HasPrefix(encoded, "[PATCH") {
		_, encoded, _ = strings.Cut(encoded, "]")
	}
	s.setSubject(encoded)
}

func (s *scanner) appendSubject(text []byte) {
	if found := s.lastEntry(); len(found) > 0 && len(found[0].Subject) < candidate.MaxSubject {
		s.setSubject(found[0].Subject + " " + string(text))
	}
}

// setSubject sets the last entry's subject, and its PR number from that subject.
func (s *scanner) setSubject(subject string) {
	if m := s.masked; m != nil {
		subject = strings.Replace(subject, m.placeholder, m.printed, 1)
	}
	if found := s.lastEntry(); len(found) > 0 {
		found[0].Subject = candidate.ClipSubject(strings.TrimSpace(subject))
		found[0].PR = history.SubjectPR(found[0].Subject)
	}
}

var (
	statLine = regexp.MustCompile(`\| +(?:\d+|Bin)\b[^|]*$|^\d+ files? changed|^(?:create|delete) mode \d|^rename .*%\)$|^mode change \d`)
	fileLine = regexp.MustCompile(`^(?:[ACDMRTU]\d*\t|(?:\d{1,6}|-)\t(?:\d+|-)\t|:+\d{6} )`)
)

// isFileLine reports whether content is a line of git log --name-status, --numstat or --raw.
func isFileLine(content []byte) bool {
	return (content[0] == ':' || bytes.IndexByte(content, '\t') > 0) && fileLine.Match(content)
}

// isPath reports whether content looks like a line of git log --name-only. A name such as LICENSE
// could as well be a heading, so it counts only below a full commit message.
func isPath(content []byte, belowMessage bool) bool {
	last := content[len(content)-1]
	if !ascii.IsLetter(last) && !ascii.IsDigit(last) || bytes.ContainsAny(content, " \t#@`<[|,;:") || history.LooksLikeHash(string(content)) {
		return false
	}
	return belowMessage || bytes.ContainsAny(content, "./") || bytes.HasSuffix(content, []byte("file"))
}

var patchHeaders = strings.Fields("index new old deleted similarity dissimilarity rename copy Binary mode")

func isPatchLine(content []byte) bool {
	word, _, _ := bytes.Cut(content, []byte(" "))
	return bytes.IndexByte([]byte(`+-@\`), content[0]) >= 0 || slices.Contains(patchHeaders, string(word))
}
