package listing

import (
	"bufio"
	"cmp"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// place is where an entry stands in the decoded text. In a list with separators, before is
// where the previous element ends, and after is where the next one starts. Without such a
// neighbour they are Start and End.
type place struct {
	textio.Span
	before, after int64
}

func placeOf(span textio.Span) place { return place{span, span.Start, span.End} }

// Rewrite copies original, the bytes that Read was given, to w without the entries for whose
// index drop is true. Every other byte stays, and a gzip stays a gzip. A line that holds
// several entries goes only if all of them do. A zip is refused with a usage error, before
// anything is written.
func (l *Listing) Rewrite(w io.Writer, original io.Reader, drop func(entry int) bool) error {
	if l.frozen != "" {
		return usage.Errorf("the listing cannot be rewritten: %s, or use --format listing", l.frozen)
	}
	in := bufio.NewReader(&stickyReader{in: original})
	if !hasMagic(in, 0, gzipMagic) {
		return textio.Cut(w, in, l.cuts(drop))
	}
	content, err := gzip.NewReader(in)
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(w)
	packed.Header = content.Header
	if err := textio.Cut(packed, content, l.cuts(drop)); err != nil {
		return err
	}
	return packed.Close()
}

// cuts takes each dropped element with the separator before it, or, while nothing before it in
// its list is left, with the one after it.
func (l *Listing) cuts(drop func(entry int) bool) []textio.Span {
	var spans []textio.Span
	goneUpTo := int64(-1) // the end of the dropped elements that start a list
	for i := 0; i < len(l.places); {
		at, dropped := l.places[i], true
		for ; i < len(l.places) && l.places[i] == at; i++ {
			dropped = dropped && drop(i)
		}
		switch {
		case !dropped:
		case at.before == at.Start || at.before == goneUpTo:
			spans, goneUpTo = append(spans, textio.Span{Start: at.Start, End: at.after}), at.End
		default:
			spans = append(spans, textio.Span{Start: at.before, End: at.End})
		}
	}
	slices.SortFunc(spans, func(a, b textio.Span) int { return cmp.Compare(a.Start, b.Start) })
	return spans
}
