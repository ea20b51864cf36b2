package candidate

import (
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
)

// Place is where an entry stands in the decoded text. In a list with separators, before is
// where the previous element ends, and after is where the next one starts. Without such a
// neighbour they are Start and End.
type Place struct {
	textio.Span
	Before, After int64
}

func PlaceOf(span textio.Span) Place { return Place{span, span.Start, span.End} }

// form is how a candidate is written, which says how much it proves alone.
type form uint8

const (
	Record   form = iota // a row under a commit column, or an element of a JSON file
	Block                // git log's "commit HASH" and the lines below it
	Titled               // a hash, then a title
	Linked               // a bullet or link that names a commit or PR
	Bare                 // only a hash or #N
	Loose                // "#N title", or a plain line with a reference further on
	Embedded             // an element of JSON that is part of a longer text
)

// Doubt says how likely it is that a candidate is no more than a number or a word.
type Doubt uint8

const (
	Sure     Doubt = iota
	Possible       // only digits or letters, as one short hash in 25 is; or words follow it
	Unlikely       // and it reads like a date, a count or a sentence
)

// Candidate is an Entry that choose may still turn down.
type Candidate struct {
	entry.Entry
	Place
	Masked      string // the hash as printed, if the runner masked part of it and Hash is a placeholder
	Printed     int64  // in Unix nanoseconds, or 0
	Run         int32  // shared by candidates with nothing but filler between them
	file        int32  // its index in a zip
	Item        int32  // the list item of the document that it was read from, counted from 1; or 0
	Form        form
	Doubt       Doubt
	Bulleted    bool
	Fenced      bool
	InChangelog bool // it is a note of a changelog, so it needs no entries beside it
	Logged      bool // it is part of a CI log
}
