package logs

import (
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/entry"
)

var (
	bisectComment = regexp.MustCompile(`^# ([\w -]+): \[([0-9a-f]{7,40})\] ?(.*)$`)
	bisectCommand = regexp.MustCompile(`^git bisect (\S+) ([0-9a-f]{7,40})$`)
	rangeDiffLine = regexp.MustCompile(`^(?:\d+|-): +([0-9a-f]{7,40}|-+) [=!<>] +(?:\d+|-): +([0-9a-f]{7,40}|-+)(?: (.*))?$`)
)

// scanBisect reports whether l is a line of git bisect log, and adds a candidate if it names a
// tested commit. That log has a comment with each commit's hash and subject, and then the command
// that marked it; the two become one entry.
func (s *scanner) scanBisect(l *line, text string) bool {
	var found entry.Entry
	switch {
	case strings.HasPrefix(text, "# "):
		match := bisectComment.FindStringSubmatch(text)
		if match == nil {
			return false
		}
		if strings.HasSuffix(match[1], " commit") && len(s.All) > 0 {
			s.last.close()
			return true // "first bad commit" repeats an earlier line
		}
		found = entry.Entry{Hash: match[2], Subject: match[3]}
	case strings.HasPrefix(text, "git bisect "):
		match := bisectCommand.FindStringSubmatch(text)
		if match == nil || match[1] == "start" || match[1] == "reset" {
			s.last.close()
			return true
		}
		if last := s.lastEntry(); s.last.expect != none && len(last) == 1 && last[0].Hash == match[2] {
			s.extendEntryTo(l.End)
			return true
		}
		found = entry.Entry{Hash: match[2]}
	default:
		return false
	}
	s.last.start(l, len(s.All), false, true)
	s.addAt(l, candidate.Candidate{Entry: found, Form: candidate.Record})
	return true
}

// scanRangeDiff reports whether l is a line of git range-diff, and if so adds a candidate: the
// commit of the new range, or that of the old one if it has no counterpart.
func (s *scanner) scanRangeDiff(l *line, text string) bool {
	if !isRangeDiff(text) {
		return false
	}
	match := rangeDiffLine.FindStringSubmatch(text)
	hash := match[2]
	if hash[0] == '-' {
		hash = match[1]
	}
	if hash[0] == '-' {
		return false
	}
	s.last.start(l, len(s.All), false, true)
	s.last.expect = rangeDiff
	s.addAt(l, candidate.Candidate{Entry: entry.Entry{Hash: hash, Subject: match[3]}, Form: candidate.Record})
	return true
}

func isRangeDiff(text string) bool {
	number := ascii.Count(text, func(c byte) bool { return ascii.IsDigit(c) || c == '-' })
	return number > 0 && strings.HasPrefix(text[number:], ": ") && rangeDiffLine.MatchString(text)
}
