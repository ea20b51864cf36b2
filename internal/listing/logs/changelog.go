package logs

import (
	"cmp"
	"slices"
	"sort"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/ascii"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/document"
	"github.com/perfprune/perfprune/internal/listing/note"
	"github.com/perfprune/perfprune/internal/listing/oneline"
)

// addToDocument passes a scanned line on to the document builder, so that any lists in the text can
// be parsed as a changelog at the end.
func (s *scanner) addToDocument(l *line, origin document.Origin) {
	if s.document.Ignores(l.text, l.inCILog) && !s.shortlog.mayInclude(l) {
		return
	}
	next := document.Line{Span: l.Span, Number: l.number, Text: l.written, Origin: origin}
	if l.inCILog && origin == document.OrdinaryText {
		next.Origin = document.InCILog
		if len(l.text) > 1 && (ascii.IsSpace(l.text[1]) || l.text[1] == '.') { // it may have a bullet
			next.Printed = s.Timestamp(l.printed())
		}
	}
	s.shortlog.add(&s.document, next, l)
}

// originOf classifies a line that has just been scanned. It returns ToolOutput for a line of git
// log, which must not be parsed as Markdown even though graphs and commit messages have bullets,
// and otherwise OrdinaryText.
func (s *scanner) originOf(l *line) document.Origin {
	t := &s.last
	if t.expect == none || s.document.InItem() && l.indent > 0 {
		return document.OrdinaryText
	}
	isGraph := t.inGraph && t.startsWithHash && (l.text[0] != '*' || s.fenced || l.inCILog || !s.document.SawHeading())
	isOneline := t.startsWithHash && !t.bulleted && !s.shortlog.active
	if t.isBlock || t.isCheckout || isGraph || isOneline {
		return document.ToolOutput
	}
	return document.OrdinaryText
}

// readDocument parses the text's lists once all lines are scanned, and returns the document, or nil
// if there is no list. It replaces the candidates that were found line by line in list items with
// those of the whole items. first is the index in s.All of this file's first candidate.
//
// It also sets s.IsChangelog. For a changelog it discards the held-back warnings and the candidates
// in prose. For one that is too large to parse it adds a warning.
func (s *scanner) readDocument(first int) *document.Document {
	s.SawHeading = s.document.SawHeading()
	doc := s.document.Document()
	if doc == nil {
		if s.document.TooLarge() && slices.ContainsFunc(s.All[first:], func(c candidate.Candidate) bool { return c.Bulleted && c.Form == candidate.Linked }) {
			s.SawHugeChangelog = true
			s.Warnf("the changelog is over 32 MiB or 1,000,000 lines, so it is read line by line, " +
				"without wrapped notes, link definitions or headings; split it")
		}
		return nil
	}
	notes, others := splitCandidates(doc, s.All[first:])
	s.IsChangelog = isChangelog(notes, others)
	if s.IsChangelog {
		s.warnings = nil // they were about single lines, and a changelog is read by list item
		if s.SawOtherText {
			others = s.withoutProse(others)
		}
		if len(notes) > 0 {
			notes = append(notes, firstContributions(doc, notes)...)
		}
		s.markAsChangelog(notes)
	}
	notes = append(notes, others...)
	slices.SortStableFunc(notes, func(a, b candidate.Candidate) int { return cmp.Compare(a.Line, b.Line) })
	s.Replace(first, notes)
	return doc
}

// splitCandidates parses each list item of doc, and returns the candidates in them as notes. others
// are the scanned candidates that these do not supersede, except those in link definitions. It
// sorts scanned by line.
func splitCandidates(doc *document.Document, scanned []candidate.Candidate) (notes, others []candidate.Candidate) {
	slices.SortStableFunc(scanned, func(a, b candidate.Candidate) int { return cmp.Compare(a.Line, b.Line) })
	firstFrom := func(line int) int {
		return sort.Search(len(scanned), func(i int) bool { return scanned[i].Line >= line })
	}
	replaced := make([]bool, len(scanned))
	notes = make([]candidate.Candidate, 0, min(len(doc.Items), len(scanned)))
	var cluster int32
	for i, item := range doc.Items {
		from, to := firstFrom(item.FirstLine), firstFrom(item.LastLine+1)
		inside := scanned[from:to]
		if len(inside) > 0 {
			cluster = inside[0].Cluster
		}
		found := parseItem(doc, item, inside)
		for _, c := range found {
			c.Cluster = cluster
			notes = append(notes, locateAtItem(c, doc, i))
		}
		for j, c := range inside {
			replaced[from+j] = replaced[from+j] || len(found) > 0 || c.Line == item.FirstLine || c.Form == candidate.Loose
		}
	}
	for i, c := range scanned {
		if !replaced[i] && !doc.IsDefinition(c.Line) {
			others = append(others, c)
		}
	}
	return notes, others
}

// parseItem returns the candidates for the commits and PRs that a list item is about, leaving out
// those it only mentions. inside are the candidates that the line-by-line scan found in the item.
func parseItem(doc *document.Document, item document.Item, inside []candidate.Candidate) []candidate.Candidate {
	if len(inside) > 0 && inside[0].Line == item.FirstLine && inside[0].Masked != "" {
		return inside[:1]
	}
	if len(inside) > 1 && isPlainHashLine(inside[0]) && isPlainHashLine(inside[1]) {
		return nil // the item is only a label above a pasted log
	}
	found := oneline.ParseItem(withoutTags(item.Opening), doc.URL)
	if len(found) > 0 || item.Closing == "" {
		return found
	}
	// Some generators put the references of a long note at the end of its last paragraph.
	found = oneline.ParseItem(withoutTags(item.Closing), doc.URL)
	found = slices.DeleteFunc(found, func(c candidate.Candidate) bool { return c.Confidence != candidate.Sure || c.Form != candidate.Linked })
	for i := range found {
		found[i].Subject = item.Opening
	}
	return found
}

func isPlainHashLine(c candidate.Candidate) bool {
	return !c.Bulleted && c.Hash != "" && (c.Form == candidate.Titled || c.Form == candidate.Bare)
}

// isChangelog reports whether the text is mainly a changelog. It is not if its list items are only
// a few remarks beside a list in another form, such as a pasted git log.
func isChangelog(notes, others []candidate.Candidate) bool {
	const shortestList = 3
	otherEntries := 0
	for cluster := range candidate.Clusters(others) {
		for _, c := range cluster {
			if c.Confidence == candidate.Sure && (c.Form <= candidate.Titled || c.Form == candidate.Embedded || c.Bulleted || len(cluster) >= shortestList) {
				otherEntries++
			}
		}
	}
	return otherEntries == 0 || len(notes) > max(1, otherEntries) && !notes[0].InCILog
}

// withoutProse returns others without the candidates in a changelog's paragraphs, since removing
// such a line would break a sentence. It keeps those in tables, JSON, HTML lists and pasted logs.
// It adds a warning for a discarded line that is clearly a hash and a title.
func (s *scanner) withoutProse(others []candidate.Candidate) (kept []candidate.Candidate) {
	for cluster := range candidate.Clusters(others) {
		for _, c := range cluster {
			switch {
			case c.Form < candidate.Titled, c.Form == candidate.Embedded, c.Bulleted, isPlainHashLine(c) && (len(cluster) > 1 || c.Fenced):
				kept = append(kept, c)
			case c.Form == candidate.Titled && c.Confidence == candidate.Sure:
				s.WarnIsolated(c)
			}
		}
	}
	return kept
}

// markAsChangelog puts the notes into one new cluster, and marks them so that they are chosen
// whatever surrounds them. If they come from several list items, it also raises PR references and
// links from Possible to Sure.
func (s *scanner) markAsChangelog(notes []candidate.Candidate) {
	s.Cluster++
	isSeveral := len(notes) > 0 && notes[0].Item != notes[len(notes)-1].Item
	for i := range notes {
		c := &notes[i]
		c.Cluster, c.InChangelog = s.Cluster, true
		if c.Confidence == candidate.Possible && isSeveral && (c.Hash == "" || c.Repo != "") {
			c.Confidence = candidate.Sure
		}
	}
}

// firstContributions returns candidates for the PRs under GitHub's "New Contributors" that no other
// note names.
func firstContributions(doc *document.Document, notes []candidate.Candidate) (found []candidate.Candidate) {
	isNamed := map[int]bool{}
	for _, c := range notes {
		isNamed[cmp.Or(c.PR, history.SubjectPR(c.Subject))] = true
	}
	for i, item := range doc.Items {
		if pr, ok := note.FirstContribution(item.Opening, doc.URL); ok && !isNamed[pr.PR] {
			found = append(found, locateAtItem(candidate.Candidate{Entry: pr, Form: candidate.Linked, Bulleted: true}, doc, i))
		}
	}
	return found
}

// locateAtItem returns c with the line, byte range and timestamp of doc.Items[index].
func locateAtItem(c candidate.Candidate, doc *document.Document, index int) candidate.Candidate {
	item := doc.Items[index]
	c.Line, c.Item, c.Location = item.FirstLine, int32(index+1), candidate.LocationOf(item.Span)
	c.InCILog, c.Printed = item.InCILog, item.Printed
	return c
}
