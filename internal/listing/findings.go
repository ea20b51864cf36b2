package listing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// form is how a candidate is written, which says how much it proves alone.
type form uint8

const (
	record   form = iota // a row under a commit column, or an element of a JSON file
	block                // git log's "commit HASH" and the lines below it
	titled               // a hash, then a title
	linked               // a bullet or link that names a commit or PR
	bare                 // only a hash or #N
	loose                // "#N title", or a plain line with a reference further on
	embedded             // an element of JSON that is part of a longer text
)

// doubt says how likely it is that a candidate is no more than a number or a word.
type doubt uint8

const (
	sure     doubt = iota
	possible       // only digits or letters, as one short hash in 25 is; or words follow it
	unlikely       // and it reads like a date, a count or a sentence
)

// candidate is an Entry that choose may still turn down.
type candidate struct {
	Entry
	place
	masked   *maskedHash // set if Hash is only a placeholder
	printed  int64       // in Unix nanoseconds, or 0
	run      int32       // shared by candidates with nothing but filler between them
	file     int32       // its index in a zip
	form     form
	doubt    doubt
	bulleted bool
	fenced   bool
	logged   bool // it is part of a CI log
}

// findings collects what the readers find in all the files of an input.
type findings struct {
	clock      time.Time
	candidates []candidate
	doubtful   int
	floodedAt  int // the line at which doubtful reached maxDoubtful
	run, file  int32

	sawText      bool // the input is not blank
	sawOtherText bool // some of it is neither a candidate nor filler
	sawEmptyList bool // it has a header or a JSON list, with nothing in it
	longLines    int
	frozen       string // see Listing

	warnings []string
	unsaid   int // warnings past maxWarnings
}

const maxWarnings = 5

// add copies c's strings, so that it does not hold on to the line they are part of.
func (f *findings) add(c candidate) {
	if c.doubt != sure {
		if f.doubtful++; f.doubtful == maxDoubtful {
			f.floodedAt = c.Line
		}
		if f.doubtful >= maxDoubtful && !f.followsSure() {
			return
		}
	}
	if strings.Contains(c.Subject, "\x00") {
		f.warnf("line %d: only one entry is read from a line with NULs; leave out git's -z", c.Line)
	}
	if c.PR == 0 {
		c.PR = history.SubjectPR(c.Subject[:min(len(c.Subject), maxLine)])
	}
	c.Hash, c.Repo, c.Subject = strings.Clone(strings.ToLower(c.Hash)), strings.Clone(c.Repo), clip(c.Subject)
	c.run, c.file = f.run, f.file
	f.candidates = push(f.candidates, c)
}

// push appends, and grows a full list eightfold, as the copies that append's small steps
// leave behind would take several times the memory of the list.
func push(list []candidate, c candidate) []candidate {
	if n := len(list); n == cap(list) && n < maxCandidates {
		list = append(make([]candidate, 0, min(8*n, maxCandidates)+1), list...)
	}
	return append(list, c)
}

func (f *findings) followsSure() bool {
	for i := len(f.candidates) - 1; i >= max(0, len(f.candidates)-maxDoubtfulInARow); i-- {
		if c := &f.candidates[i]; c.run == f.run && c.doubt == sure {
			return true
		}
	}
	return false
}

func clip(subject string) string {
	if len(subject) > maxSubject {
		subject = strings.ToValidUTF8(subject[:maxSubject], "")
	}
	return strings.Clone(subject)
}

// stamp is a runner's timestamp as a candidate keeps it.
func (f *findings) stamp(printed time.Time) int64 {
	if printed.Unix() <= 0 || printed.After(f.clock) {
		return 0
	}
	return printed.UnixNano()
}

// checkCount refuses early what is bound to be too many entries.
func (f *findings) checkCount() error {
	if len(f.candidates) > maxCandidates {
		return errTooManyEntries
	}
	return nil
}

func (f *findings) warnf(format string, args ...any) {
	if len(f.warnings) == maxWarnings {
		f.unsaid++
		return
	}
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

func (f *findings) listing() *Listing {
	chosen := withoutEchoes(f.resolveMasked(choose(f)))
	isShort := func(c candidate) bool { return c.Hash != "" && len(c.Hash) < fullHash }
	if f.floodedAt > 0 && slices.ContainsFunc(chosen, isShort) {
		f.warnf("line %d: so many lines start with a number that, from here on, a short hash of only "+
			"digits counts only after another entry; print full hashes", f.floodedAt)
	}
	l := &Listing{
		Entries: make([]Entry, len(chosen)), places: make([]place, len(chosen)),
		Warnings: f.warnings, frozen: f.frozen,
	}
	var newest int64
	for i, c := range chosen {
		l.Entries[i], l.places[i], newest = c.Entry, c.place, max(newest, c.printed)
		if c.place == (place{}) && l.frozen == "" {
			l.frozen = fmt.Sprintf("the JSON at line %d has colour codes or no-break spaces; print it without them", c.Line)
		}
	}
	if newest > 0 {
		l.Printed = time.Unix(0, newest).UTC()
	}
	if f.unsaid > 0 {
		l.Warnings = append(l.Warnings, fmt.Sprintf("%d more lines of the listing were passed over in such ways", f.unsaid))
	}
	return l
}

// withoutEchoes leaves out the entries that an earlier file of a zip had: the jobs of a matrix
// all print the same list.
func withoutEchoes(all []candidate) []candidate {
	if len(all) == 0 || all[0].file == all[len(all)-1].file {
		return all
	}
	firstFile := map[Entry]int32{}
	kept := all[:0]
	for _, c := range all {
		key := Entry{Hash: c.Hash, PR: c.PR, Repo: c.Repo}
		if file, seen := firstFile[key]; !seen || file == c.file {
			firstFile[key], kept = c.file, append(kept, c)
		}
	}
	return kept
}
