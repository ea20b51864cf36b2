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

// Verdicts tell Rewrite which entries to remove, and which commits must not lose their notes.
type Verdicts struct {
	// Dropped says, for each entry, whether it is to be removed.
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

// Rewrite copies original, which must be the bytes that Read was given, to w without the dropped
// entries. Every other byte stays, and a gzip stays a gzip. A line or note with several entries is
// removed only if all of them are dropped.
//
// It returns a usage error, before writing anything, for a zip, an oversized changelog, or embedded
// JSON with colour codes.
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

// droppedExceptDistinctRepeats returns verdicts.Dropped with one exception. In a text with
// headings, a repeat of a kept PR is not dropped if it has no hash and a different subject, because
// that table row or paragraph says something new about the PR.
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

// cuts returns the byte ranges to delete for the dropped entries that are not part of a changelog
// note. In a list with separators, such as JSON, an element is deleted with the separator before it
// or, if no earlier element remains, with the one after it.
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
