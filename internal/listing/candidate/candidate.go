// Package candidate collects what the readers take for possible entries, and chooses the real
// ones. Free text is full of hashes that are not listed commits, and of words and numbers that
// look like hashes. So a candidate is judged by its own form and by the candidates around it.
//
// A cluster is a series of candidates with nothing between them but blank lines, headings and
// horizontal rules. A real list of commits is usually one cluster.
//
// Of the packages under listing, this one may import only entry.
package candidate

import (
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/textio"
)

// Location is the byte range of an entry in the decoded text. In a list with separators, such as a
// JSON array, Before is where the previous element ends and After is where the next one starts, so
// that the entry can be removed with one separator. Without such a neighbour they equal Start and
// End.
type Location struct {
	textio.Span
	Before, After int64
}

// LocationOf returns the location of an entry that has no separators around it.
func LocationOf(span textio.Span) Location { return Location{span, span.Start, span.End} }

// Form is the syntax in which a candidate is written. From Record to Loose, the forms are ordered
// from the strongest evidence of a real entry to the weakest, and the code compares them with <.
type Form uint8

// The forms.
const (
	Record   Form = iota // a row under a commit column, an element of a JSON file, or a line of git bisect log or range-diff
	Block                // git log's "commit HASH" and the lines below it
	Titled               // a hash, then a title
	Linked               // a bullet or link that names a commit or PR
	Bare                 // only a hash or #N
	Loose                // "#N title", or a plain line with a reference further on
	Embedded             // an element of JSON that is part of a longer text
)

// Confidence says how likely it is that a candidate is a real reference, and not a number, a word
// or part of a sentence that looks like one. A candidate that is not Sure is called doubtful.
type Confidence uint8

// The levels of confidence.
const (
	Sure     Confidence = iota
	Possible            // the hash has only digits or only letters, as 1 short hash in 25 does; or the line may be a sentence
	Unlikely            // it reads like a date, a count or a sentence
)

// Candidate is a possible entry.
type Candidate struct {
	entry.Entry
	Location
	Masked      string // the hash as printed, if the runner masked part of it and Hash is a placeholder
	Printed     int64  // the runner's timestamp in Unix nanoseconds, or 0
	Cluster     int32  // equal for the candidates of one cluster
	file        int32  // which file of a zip it is from
	Item        int32  // the list item of the document that it was read from, counted from 1; or 0
	Form        Form
	Confidence  Confidence
	Bulleted    bool
	Fenced      bool // it is inside a Markdown code fence
	InChangelog bool // it is a note of a changelog, so it needs no entries beside it
	InCILog     bool
}
