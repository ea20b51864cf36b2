package candidate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// Set collects the candidates from all files of an input, the warnings, and facts about the input
// that affect which candidates are chosen and what error is reported if there are none.
type Set struct {
	clock             time.Time
	All               []Candidate
	doubtful          int
	doubtfulLimitLine int // the line at which doubtful reached maxDoubtful
	// Cluster is the cluster that Add puts candidates in. A reader increments it at unrelated text.
	Cluster, file int32

	SawText          bool // the input is not blank
	SawOtherText     bool // some of it is neither a candidate, a heading nor a rule
	SawEmptyList     bool // it has a header or a JSON list, with nothing in it
	SawShortlog      bool // it has the output of git shortlog
	SawRoll          bool // it has lines of a dependency roll's log without a reference
	IsChangelog      bool // it is mainly the list items of a document
	SawHeading       bool // it has a heading of Markdown or reStructuredText
	SawHugeChangelog bool // it has a changelog that is too large to be read as a document
	LongLines        int  // how many lines were skipped for their length

	warnings        []string
	omittedWarnings int // warnings past maxWarnings
}

// Limits on one listing.
const (
	MaxEntries  = 1_000_000
	MaxSubject  = 1024 // bytes kept of a subject
	maxWarnings = 5

	// maxDoubtful bounds the numbers and hex words that are held until the end of the input.
	maxDoubtful   = 50_000
	maxCandidates = MaxEntries + maxDoubtful
)

// ErrTooManyEntries is the usage error for more than MaxEntries.
var ErrTooManyEntries = usage.Errorf("the listing is over the limit of 1,000,000 entries; " +
	"split it, or list a shorter range")

// NewSet returns an empty set. Runner timestamps later than clock are ignored.
func NewSet(clock time.Time) *Set { return &Set{clock: clock} }

// NextFile marks the start of another file of a zip, so that Choose can leave out the entries that
// several files repeat.
func (s *Set) NextFile() { s.file++ }

// Choose returns the candidates that are real entries, and the warnings about the input. Call it
// once, after all input has been read, because it overwrites s.All.
func (s *Set) Choose() (entries []Candidate, warnings []string) {
	entries = withoutRepeatsAcrossFiles(s.resolveMasked(chooseEntries(s)))
	isShort := func(c Candidate) bool { return c.Hash != "" && len(c.Hash) < entry.FullHash }
	if s.doubtfulLimitLine > 0 && slices.ContainsFunc(entries, isShort) {
		s.Warnf("line %d: too many lines start with a number, so from here on an all-digit short hash "+
			"is accepted only if it follows another entry; print full hashes", s.doubtfulLimitLine)
	}
	if s.omittedWarnings > 0 {
		return entries, append(s.warnings, "not shown: "+words.Count(s.omittedWarnings, "more warning")+" about the listing")
	}
	return entries, s.warnings
}

// Add appends c to the current cluster, with a warning if its subject has NUL bytes. After 50,000
// doubtful candidates, as in a log full of numbers, it silently discards further doubtful ones
// unless they closely follow a sure one.
func (s *Set) Add(c Candidate) {
	if c.Confidence != Sure {
		s.doubtful++
		if s.doubtful == maxDoubtful {
			s.doubtfulLimitLine = c.Line
		}
		if s.doubtful >= maxDoubtful && !s.followsSure() {
			return
		}
	}
	if strings.Contains(c.Subject, "\x00") {
		s.Warnf("line %d: only one entry is read from a line with NULs; leave out git's -z", c.Line)
	}
	c.Cluster = s.Cluster
	s.All = Append(s.All, s.normalized(c))
}

// Replace discards s.All[first:] and appends candidates instead. Unlike Add, it does not change
// their clusters.
func (s *Set) Replace(first int, candidates []Candidate) {
	s.All = s.All[:first]
	for _, c := range candidates {
		s.All = Append(s.All, s.normalized(c))
	}
}

// normalized returns c ready to be stored. Its hash is in lower case, its subject is shortened, a
// missing PR number is taken from the subject, and its strings are copied so that they do not keep
// the whole line in memory.
func (s *Set) normalized(c Candidate) Candidate {
	if c.PR == 0 {
		c.PR = history.SubjectPR(c.Subject[:min(len(c.Subject), entry.MaxText)])
	}
	c.Hash, c.Repo, c.Subject = strings.Clone(strings.ToLower(c.Hash)), strings.Clone(c.Repo), ClipSubject(c.Subject)
	c.file = s.file
	return c
}

// Append is like append, but grows a full list eightfold. The copies that append's small steps
// leave behind would take several times the memory of the list.
func Append(list []Candidate, c Candidate) []Candidate {
	if n := len(list); n == cap(list) && n < maxCandidates {
		list = append(make([]Candidate, 0, min(8*n, maxCandidates)+1), list...)
	}
	return append(list, c)
}

// followsSure reports whether one of the last few candidates is Sure and in the current cluster.
func (s *Set) followsSure() bool {
	for i := len(s.All) - 1; i >= max(0, len(s.All)-maxDoubtfulInARow); i-- {
		if c := &s.All[i]; c.Cluster == s.Cluster && c.Confidence == Sure {
			return true
		}
	}
	return false
}

// ClipSubject returns a copy of at most MaxSubject bytes of subject.
func ClipSubject(subject string) string {
	if len(subject) > MaxSubject {
		subject = strings.ToValidUTF8(subject[:MaxSubject], "")
	}
	return strings.Clone(subject)
}

// Timestamp converts a CI runner's timestamp to Unix nanoseconds, for Candidate.Printed. It returns
// 0 for the zero time, and for a time later than the clock that NewSet was given.
func (s *Set) Timestamp(printed time.Time) int64 {
	if printed.Unix() <= 0 || printed.After(s.clock) {
		return 0
	}
	return printed.UnixNano()
}

// CheckCount returns ErrTooManyEntries if there are so many candidates that the entries among them
// must exceed MaxEntries. Readers call it as they go, so that they stop early.
func (s *Set) CheckCount() error {
	if len(s.All) > maxCandidates {
		return ErrTooManyEntries
	}
	return nil
}

// Warnf adds a warning. After the first five, warnings are only counted, and Choose reports the
// count.
func (s *Set) Warnf(format string, args ...any) {
	if len(s.warnings) == maxWarnings {
		s.omittedWarnings++
		return
	}
	s.warnings = append(s.warnings, fmt.Sprintf(format, args...))
}

// withoutRepeatsAcrossFiles leaves out the entries that an earlier file of a zip had, because the
// jobs of a matrix all print the same list.
func withoutRepeatsAcrossFiles(all []Candidate) []Candidate {
	if len(all) == 0 || all[0].file == all[len(all)-1].file {
		return all
	}
	firstFile := map[entry.Entry]int32{}
	kept := all[:0]
	for _, c := range all {
		key := entry.Entry{Hash: c.Hash, PR: c.PR, Repo: c.Repo}
		if file, seen := firstFile[key]; !seen || file == c.file {
			firstFile[key], kept = c.file, append(kept, c)
		}
	}
	return kept
}
