package logs

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/jsonlist"
)

// snippet collects the lines of a JSON value inside a log or an issue.
type snippet struct {
	text   []byte
	pieces []piece // of text, one a line
	indent int
	exact  bool // every piece is in the input just as it is in text
}

// piece maps one line of a snippet back to the input.
type piece struct {
	at      int64 // in the snippet
	offset  int64 // in the input
	line    int
	printed int64
}

const maxSnippet = 8 << 20

// gatherJSON buffers l if it starts or continues a JSON value in the text. When the value closes,
// it adds the value's entries as candidates. A line that cannot be JSON discards the buffer.
func (s *scanner) gatherJSON(l *line) {
	j := &s.snippet
	isFirst := len(j.pieces) == 0
	if !isFirst && (len(j.text) > maxSnippet || !mayContinueJSON(l.text[0])) {
		j.pieces, isFirst = j.pieces[:0], true
	}
	if isFirst {
		if !jsonlist.Opens(l.text) {
			return
		}
		j.text, j.indent, j.exact = j.text[:0], l.indent, true
	}
	last := l.text[len(l.text)-1]
	isLast := l.indent <= j.indent && (last == ']' || last == '}')
	if isFirst && isLast && !mayListCommits(l.text) {
		return
	}
	at := bytes.LastIndex(l.raw, l.text)
	j.pieces = append(j.pieces, piece{int64(len(j.text)), l.Start + int64(at), l.number, s.Timestamp(l.printed())})
	j.text, j.exact = append(append(j.text, l.text...), '\n'), j.exact && at >= 0
	if isLast {
		s.addSnippet(l)
		j.pieces = j.pieces[:0]
	}
}

func mayContinueJSON(first byte) bool {
	return ascii.IsDigit(first) || bytes.IndexByte([]byte(`"{}[],-tfn`), first) >= 0
}

// mayListCommits is a quick test for whether JSON text could list commits or PRs. It rules out most
// lines of a log that is itself written in JSON.
func mayListCommits(text []byte) bool {
	if text[0] == '[' {
		return mayNameCommit(text, false) || bytes.Contains(text, []byte(`"number"`))
	}
	return slices.ContainsFunc([]string{`"sha"`, `"oid"`, `"commits"`, `"number"`}, func(key string) bool {
		return bytes.Contains(text, []byte(key))
	})
}

// addSnippet parses the buffered JSON, whose final line is last, and adds its entries as
// candidates, with their offsets translated back to the input. Invalid JSON adds none, and gets a
// warning if it looks like a listing.
func (s *scanner) addSnippet(last *line) {
	j := &s.snippet
	if !mayListCommits(j.text) {
		return
	}
	found, firstOtherLine, err := jsonlist.Find(j.text, func(at int64) int { return j.pieceAt(at).line })
	if err != nil {
		if len(found) > 0 || !last.inCILog && j.text[0] == '{' {
			s.warnUnlessChangelog("line %d: the JSON that starts here is not valid, and is ignored", j.pieces[0].line)
		}
		return
	}
	if firstOtherLine > 0 && bytes.Contains(j.text, []byte(mask)) {
		s.Warnf("line %d: an element of the JSON names no commit or PR; the runner may have masked its hash", firstOtherLine)
	}
	for _, c := range found {
		isWhole := c.Start == 0
		if isWhole && last.inCILog && (len(j.pieces) > 1 || c.Subject == "") {
			continue // a dump of the run's context, whose "sha" is the checkout
		}
		c.Form, c.Printed = candidate.Embedded, j.pieceAt(c.Start).printed
		switch {
		case !j.exact:
			c.Location = candidate.Location{}
		case isWhole && len(j.pieces) == 1:
			c.Location = candidate.LocationOf(last.Span)
		default:
			c.After = min(c.After, int64(len(j.text)-1))
			for _, at := range []*int64{&c.Start, &c.End, &c.Before, &c.After} {
				*at += j.pieceAt(*at).offset - j.pieceAt(*at).at
			}
		}
		s.Cluster++
		s.Add(c)
	}
	s.Cluster++
}

// pieceAt returns the line of the snippet that contains the offset at.
func (j *snippet) pieceAt(at int64) piece {
	i, exact := slices.BinarySearchFunc(j.pieces, at, func(p piece, at int64) int { return cmp.Compare(p.at, at) })
	if !exact {
		i--
	}
	return j.pieces[i]
}
