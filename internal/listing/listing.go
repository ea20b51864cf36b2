// Package listing finds the commits that a log, changelog, table or API reply lists, and writes
// that input back without some of them. It knows nothing of any repository, and imports only its
// own subpackages and the helpers below it.
//
// Reading has two steps. The reader for the format (logs, table or jsonlist) collects candidates:
// everything that could be an entry. Package candidate then chooses among them, because in free
// text only the lines around a hash show whether it is a listed commit.
//
// The other subpackages serve the readers: archive opens a zip or gzip, document finds a
// changelog's lists and headings, note and oneline parse one note or line, entry parses one
// reference, and ascii classifies bytes.
package listing

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/perfprune/perfprune/internal/listing/archive"
	"github.com/perfprune/perfprune/internal/listing/candidate"
	"github.com/perfprune/perfprune/internal/listing/document"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/listing/jsonlist"
	"github.com/perfprune/perfprune/internal/listing/logs"
	"github.com/perfprune/perfprune/internal/listing/table"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// Entry is one occurrence of a commit or PR in a listing.
type Entry = entry.Entry

// Listing is what Read found.
type Listing struct {
	Entries []Entry
	// Printed is the newest runner timestamp on the entries' lines that is not after the
	// clock, or zero. A commit's own date is no runner timestamp.
	Printed  time.Time
	Warnings []string

	locations   []candidate.Location // of Entries
	notes       *notes               // nil if the text has no list items
	isChangelog bool
	hasHeading  bool
	whyReadOnly string // why Rewrite cannot work; empty if it can
}

// ErrNoEntries is wrapped by Read's error for text that lists nothing.
var ErrNoEntries = errors.New("no commits are listed")

// ErrUnusableForm is wrapped by Read's error for a changelog or log that has a known form but does
// not identify its commits, such as a shortlog without PR numbers. It wraps ErrNoEntries.
var ErrUnusableForm = fmt.Errorf("%w", ErrNoEntries)

const acceptedForms = `A listing has one entry a line, and may sit in a CI log or an issue:
  3f2a9c1 Speed up the parser (#123)    git log --oneline, or any other git log
  3f2a9c1   or   #123                   a bare hash or PR number
  - Title (https://HOST/O/R/pull/123)   a changelog that links commits or PRs
It may also be a table or CSV with a "commit" column, or JSON from the API or gh`

// Read reads a listing in any supported form, which it detects from the content, also inside a zip
// or gzip. clock is the current time; runner timestamps after it are ignored.
//
// Blank input, an empty JSON list and a CSV with only a header give an empty Listing. Other input
// without entries is a usage error, as is input that is malformed or past a limit. A log is
// streamed, so memory depends on the number of entries; a changelog is held in memory.
func Read(ctx context.Context, r io.Reader, clock time.Time) (*Listing, error) {
	found := candidate.NewSet(clock)
	var doc *document.Document
	isZip, err := archive.Each(ctx, r, func(file io.Reader) (err error) {
		found.NextFile()
		doc, err = readFile(file, found)
		return err
	})
	if err != nil {
		return nil, err
	}
	listing := newListing(found, doc, isZip)
	if len(listing.Entries) > candidate.MaxEntries {
		return nil, candidate.ErrTooManyEntries
	}
	if len(listing.Entries) == 0 && found.SawText && !found.SawEmptyList {
		return nil, noEntriesError(listing, found)
	}
	return listing, nil
}

// newListing chooses the entries among the candidates, and records where each is, or why the input
// cannot be rewritten.
func newListing(found *candidate.Set, doc *document.Document, isZip bool) *Listing {
	chosen, warnings := found.Choose()
	l := &Listing{Entries: make([]entry.Entry, len(chosen)), locations: make([]candidate.Location, len(chosen)), Warnings: warnings}
	l.hasHeading = found.SawHeading
	switch {
	case isZip:
		l.whyReadOnly = "a zip holds many files; unpack it and pass the one with the listing"
	case found.SawHugeChangelog:
		l.whyReadOnly = "the changelog is over 32 MiB or 1,000,000 lines, so its notes cannot be removed whole; split it"
	case doc != nil:
		l.notes, l.isChangelog = newNotes(doc, chosen), found.IsChangelog
	}
	var newest int64
	for i, c := range chosen {
		l.Entries[i], l.locations[i], newest = c.Entry, c.Location, max(newest, c.Printed)
		if c.Item > 0 {
			l.locations[i] = candidate.Location{} // it is removed as part of its note
		}
		if c.Location == (candidate.Location{}) && l.whyReadOnly == "" {
			l.whyReadOnly = fmt.Sprintf("the JSON at line %d has colour codes or no-break spaces; print it without them", c.Line)
		}
	}
	if newest > 0 {
		l.Printed = time.Unix(0, newest).UTC()
	}
	return l
}

// headSize is how much of a file decides its format.
const headSize = 64 << 10

// readFile detects whether one uncompressed file is JSON, CSV or free text, and adds its candidates
// to found. It returns the parsed document if the file is free text with list items, and otherwise
// nil.
func readFile(raw io.Reader, found *candidate.Set) (*document.Document, error) {
	text := bufio.NewReaderSize(textio.Decode(raw), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch {
	case jsonlist.Detect(head):
		return nil, jsonlist.Read(text, found)
	case table.IsCSV(head):
		return nil, table.ReadCSV(text, found)
	}
	return logs.Read(text, found)
}

// noEntriesError returns the usage error for a text without entries. The message gives the
// likeliest cause, and shows the forms that are accepted.
func noEntriesError(l *Listing, found *candidate.Set) error {
	const advice = "; run `git log --oneline` on the same range"
	var cause error
	switch notes := l.CountNotes(func(int) bool { return false }); {
	case found.SawShortlog:
		cause = fmt.Errorf("%w: git shortlog prints no hashes, and these subjects have no PR numbers"+advice, ErrUnusableForm)
	case found.SawRoll:
		cause = fmt.Errorf("%w: this dependency roll's log has no PR numbers; run `git log --oneline OLD..NEW` in the dependency's repository", ErrUnusableForm)
	case 2*notes.CitingIssues > notes.Total:
		cause = fmt.Errorf("%w: the notes link to issues (%d of %d), which do not say what commit closed them"+advice,
			ErrUnusableForm, notes.CitingIssues, notes.Total)
	case len(l.Warnings) > 0:
		cause = fmt.Errorf("%w (%s)", ErrNoEntries, l.Warnings[0])
	case notes.Total > 1:
		cause = fmt.Errorf("%w (none of the %d list items names its own commit or PR, as in a changelog that is already clean)", ErrNoEntries, notes.Total)
	case found.LongLines > 0:
		cause = fmt.Errorf("%w (lines of 1 MiB or more were ignored)", ErrNoEntries)
	default:
		cause = ErrNoEntries
	}
	return usage.Errorf("%w. %s", cause, acceptedForms)
}
