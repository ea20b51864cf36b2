package listing

import (
	"cmp"
	"io"
	"slices"

	"github.com/perfprune/perfprune/internal/listing/archive"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// Verdicts say what Rewrite is to remove.
type Verdicts struct {
	// Dropped has an element for each entry.
	Dropped []bool
	// Repeated are the indexes of the entries that are dropped only because an earlier entry has
	// the same commit. A changelog may have several notes on one commit, so their notes stay.
	Repeated []int
	// Staying are the commits that are not dropped, whether listed or not. A note stays if it
	// mentions one of them.
	Staying []Entry
	// Recent are the indexes of the entries whose commit stays and is in head.
	Recent []int
}

// Rewrite copies original, the bytes that Read was given, to w without the dropped entries. Every
// other byte stays, and a gzip stays a gzip. A line or note that has several entries goes only if
// all of them do. A zip is refused with a usage error, before anything is written.
func (l *Listing) Rewrite(w io.Writer, original io.Reader, verdicts Verdicts) error {
	if l.whyReadOnly != "" {
		return usage.Errorf("the listing cannot be rewritten: %s, or use --format listing", l.whyReadOnly)
	}
	spans := l.cuts(l.droppedExceptDistinctRepeats(verdicts))
	if l.notes != nil {
		spans = append(spans, l.notes.cuts(l.Entries, verdicts)...)
	}
	slices.SortFunc(spans, func(a, b textio.Span) int { return cmp.Compare(a.Start, b.Start) })
	return archive.Filter(w, original, func(w io.Writer, text io.Reader) error { return textio.Cut(w, text, spans) })
}

// droppedExceptDistinctRepeats returns verdicts.Dropped, less the table rows and paragraphs of a document that
// say something more about a PR that stays.
func (l *Listing) droppedExceptDistinctRepeats(verdicts Verdicts) []bool {
	if !l.hasHeading {
		return verdicts.Dropped
	}
	isDropped, said := slices.Clone(verdicts.Dropped), map[Entry]bool{}
	statement := func(e Entry) Entry { return Entry{PR: e.PR, Subject: e.Subject} }
	for i, e := range l.Entries {
		if !isDropped[i] {
			said[statement(e)] = true
		}
	}
	for _, i := range verdicts.Repeated {
		e := l.Entries[i]
		isDropped[i] = e.Hash != "" || e.Subject == "" || said[statement(e)]
	}
	return isDropped
}

// cuts returns the spans of the dropped entries that are not part of a note. In a list with
// separators, such as JSON, an element goes with the separator before it. If nothing before it is
// left in its list, it goes with the one after it.
func (l *Listing) cuts(isDropped []bool) []textio.Span {
	var spans []textio.Span
	goneUpTo := int64(-1) // the end of the dropped elements that start a list
	for i := 0; i < len(l.locations); {
		at, dropped := l.locations[i], true
		for ; i < len(l.locations) && l.locations[i] == at; i++ {
			dropped = dropped && isDropped[i]
		}
		switch {
		case !dropped || at == candidate.Location{}:
		case at.Before == at.Start || at.Before == goneUpTo:
			spans, goneUpTo = append(spans, textio.Span{Start: at.Start, End: at.After}), at.End
		default:
			spans = append(spans, textio.Span{Start: at.Before, End: at.End})
		}
	}
	return spans
}
