// Package listing finds the commits that a log, changelog, table or API reply lists, and
// writes that input back without some of them. It knows nothing of any repository.
//
// JSON and CSV say which values are commits. Free text does not, so it is read in two steps:
// a scanner collects each line that could be an entry, and choose keeps those that the lines
// around them bear out.
package listing

import (
	"bufio"
	"context"
	"errors"
	"io"
	"time"

	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// Entry is one mention of a commit or PR. A commit that is listed twice has two.
type Entry struct {
	Line    int    // 1-based, where the entry starts
	Hash    string // 7 to 40 lower-case hex digits, or "" when only a PR is named
	PR      int    // the PR that the line itself names as its own; 0 if none
	Subject string // the title as written, without decoration, links or "by @x in URL"; may be ""
	Repo    string // "owner/name" when the entry is a link into a repository, else ""
}

// Listing is what Read found.
type Listing struct {
	Entries []Entry
	// Printed is the newest runner timestamp on the entries' lines that is not after the
	// clock, or zero. A commit's own date is no runner timestamp.
	Printed  time.Time
	Warnings []string

	places []place // of Entries
	frozen string  // why Rewrite cannot work, if so
}

// ErrNoEntries is wrapped by Read's error for text that lists nothing.
var ErrNoEntries = errors.New("no commits are listed")

const acceptedForms = `A listing has one entry a line, and may sit in a CI log or an issue:
  3f2a9c1 Speed up the parser (#123)    git log --oneline, or any other git log
  3f2a9c1   or   #123                   a bare hash or PR number
  - Title (https://HOST/O/R/pull/123)   a changelog that links commits or PRs
It may also be a table or CSV with a "commit" column, or JSON from the API or gh`

// Read reads a listing in any of its forms, also from a zip or gzip, which it tells by content.
// Its memory follows the entries, not the input. Blank input is an empty Listing. Input that is
// malformed, past a limit or without entries is a usage error.
func Read(ctx context.Context, r io.Reader, clock time.Time) (*Listing, error) {
	found := &findings{clock: clock}
	if err := unpack(ctx, r, found); err != nil {
		return nil, err
	}
	listing := found.listing()
	if len(listing.Entries) > maxEntries {
		return nil, errTooManyEntries
	}
	if len(listing.Entries) == 0 && found.sawText && !found.sawEmptyList {
		return nil, noEntries(listing.Warnings, found.longLines)
	}
	return listing, nil
}

func noEntries(warnings []string, longLines int) error {
	why := ""
	switch {
	case len(warnings) > 0:
		why = " (" + warnings[0] + ")"
	case longLines > 0:
		why = " (lines of 1 MiB or more were passed over)"
	}
	return usage.Errorf("%w%s. %s", ErrNoEntries, why, acceptedForms)
}

// headSize is how much of a file decides its format.
const headSize = 64 << 10

// readFile adds the entries of one uncompressed file.
func readFile(raw io.Reader, found *findings) error {
	text := bufio.NewReaderSize(textio.Decode(raw), headSize)
	head, err := text.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case isJSON(head):
		return readJSON(text, found)
	case isCSV(head):
		return readCSV(text, found)
	}
	return readText(text, found)
}
