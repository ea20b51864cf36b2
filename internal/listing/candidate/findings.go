package candidate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing/entry"
	"github.com/perfprune/perfprune/internal/usage"
)

// Set collects what the readers find in all the files of an input.
type Set struct {
	clock     time.Time
	All       []Candidate
	doubtful  int
	floodedAt int // the line at which doubtful reached maxDoubtful
	Run, file int32

	SawText      bool // the input is not blank
	SawOtherText bool // some of it is neither a candidate nor filler
	SawEmptyList bool // it has a header or a JSON list, with nothing in it
	SawShortlog  bool // it has the output of git shortlog
	SawRoll      bool // it has lines of a dependency roll's log without a reference
	IsChangelog  bool // it is mainly the list items of a document
	LongLines    int

	warnings []string
	unsaid   int // warnings past maxWarnings
}

const (
	MaxEntries  = 1_000_000
	MaxSubject  = 1024 // bytes kept of a title
	maxWarnings = 5

	// maxDoubtful bounds the numbers and hex words that are held until the end of the input.
	maxDoubtful   = 50_000
	maxCandidates = MaxEntries + maxDoubtful
)

var ErrTooManyEntries = usage.Errorf("the listing is over the limit of 1,000,000 entries; " +
	"split it, or list a shorter range")

// NewSet returns an empty set. Runner timestamps later than clock are ignored.
func NewSet(clock time.Time) *Set { return &Set{clock: clock} }

// NextFile says that the candidates added from now on come from another file of a zip.
func (f *Set) NextFile() { f.file++ }

// Choose returns the candidates that are entries, and the warnings about the input.
func (f *Set) Choose() (entries []Candidate, warnings []string) {
	entries = withoutEchoes(f.resolveMasked(choose(f)))
	isShort := func(c Candidate) bool { return c.Hash != "" && len(c.Hash) < entry.FullHash }
	if f.floodedAt > 0 && slices.ContainsFunc(entries, isShort) {
		f.Warnf("line %d: so many lines start with a number that, from here on, a short hash of only "+
			"digits counts only after another entry; print full hashes", f.floodedAt)
	}
	if f.unsaid > 0 {
		return entries, append(f.warnings, fmt.Sprintf("%d more lines of the listing were passed over in such ways", f.unsaid))
	}
	return entries, f.warnings
}

// Add copies c's strings, so that it does not hold on to the line they are part of.
func (f *Set) Add(c Candidate) {
	if c.Doubt != Sure {
		if f.doubtful++; f.doubtful == maxDoubtful {
			f.floodedAt = c.Line
		}
		if f.doubtful >= maxDoubtful && !f.followsSure() {
			return
		}
	}
	if strings.Contains(c.Subject, "\x00") {
		f.Warnf("line %d: only one entry is read from a line with NULs; leave out git's -z", c.Line)
	}
	c.Run = f.Run
	f.All = Append(f.All, f.normalized(c))
}

// Replace replaces the candidates from index first on. The new ones keep their runs.
func (f *Set) Replace(first int, candidates []Candidate) {
	f.All = f.All[:first]
	for _, c := range candidates {
		f.All = Append(f.All, f.normalized(c))
	}
}

func (f *Set) normalized(c Candidate) Candidate {
	if c.PR == 0 {
		c.PR = history.SubjectPR(c.Subject[:min(len(c.Subject), entry.MaxText)])
	}
	c.Hash, c.Repo, c.Subject = strings.Clone(strings.ToLower(c.Hash)), strings.Clone(c.Repo), Clip(c.Subject)
	c.file = f.file
	return c
}

// Append appends, and grows a full list eightfold, as the copies that append's small steps
// leave behind would take several times the memory of the list.
func Append(list []Candidate, c Candidate) []Candidate {
	if n := len(list); n == cap(list) && n < maxCandidates {
		list = append(make([]Candidate, 0, min(8*n, maxCandidates)+1), list...)
	}
	return append(list, c)
}

func (f *Set) followsSure() bool {
	for i := len(f.All) - 1; i >= max(0, len(f.All)-maxDoubtfulInARow); i-- {
		if c := &f.All[i]; c.Run == f.Run && c.Doubt == Sure {
			return true
		}
	}
	return false
}

func Clip(subject string) string {
	if len(subject) > MaxSubject {
		subject = strings.ToValidUTF8(subject[:MaxSubject], "")
	}
	return strings.Clone(subject)
}

// Stamp is a runner's timestamp as a candidate keeps it.
func (f *Set) Stamp(printed time.Time) int64 {
	if printed.Unix() <= 0 || printed.After(f.clock) {
		return 0
	}
	return printed.UnixNano()
}

// CheckCount refuses early what is bound to be too many entries.
func (f *Set) CheckCount() error {
	if len(f.All) > maxCandidates {
		return ErrTooManyEntries
	}
	return nil
}

func (f *Set) Warnf(format string, args ...any) {
	if len(f.warnings) == maxWarnings {
		f.unsaid++
		return
	}
	f.warnings = append(f.warnings, fmt.Sprintf(format, args...))
}

// withoutEchoes leaves out the entries that an earlier file of a zip had: the jobs of a matrix
// all print the same list.
func withoutEchoes(all []Candidate) []Candidate {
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
