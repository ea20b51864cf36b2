package prune

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/window"
)

// Verdicts converts the result into the argument of listing.Listing.Rewrite. entries must be those
// of the listing that was pruned.
func (r *Result) Verdicts(entries []listing.Entry) listing.Verdicts {
	verdicts := listing.Verdicts{Dropped: r.removable(entries)}
	stays := map[history.Hash]bool{}
	for _, c := range r.Commits {
		if c.Verdict() != Drop && !c.Hash.IsZero() {
			stays[c.Hash] = true
			verdicts.Staying = append(verdicts.Staying, listing.Entry{Hash: c.Hash.String(), PR: c.PR})
		}
	}
	for _, c := range r.Commits {
		if c.Reason == Duplicate && stays[c.Hash] {
			verdicts.Repeated = append(verdicts.Repeated, c.Entry)
		}
		if stays[c.Hash] && !c.MergedAt.IsZero() {
			verdicts.Recent = append(verdicts.Recent, c.Entry)
		}
	}
	for _, c := range r.Unlisted {
		verdicts.Staying = append(verdicts.Staying, listing.Entry{Hash: c.Hash.String(), PR: c.PR})
	}
	return verdicts
}

// removable returns, for each entry, whether it may be removed from the listing. That is every
// dropped entry, with one exception.
//
// If this repository's name is unknown, a link to another repository is detected only because it
// differs from the other entries. If all of those were removed, a second cleaning would trust that
// link and remove its note, so one of them is kept.
func (r *Result) removable(listed []listing.Entry) []bool {
	entries, isDropped := WindowEntries(listed), make([]bool, len(r.Commits))
	var left, unknown []window.Entry
	for _, c := range r.Commits {
		isDropped[c.Entry] = c.Verdict() == Drop
		if c.Verdict() != Drop {
			left = append(left, entries[c.Entry])
		}
		if c.Reason == Unknown && c.Listed == "" {
			unknown = append(unknown, entries[c.Entry])
		}
	}
	at := slices.IndexFunc(unknown, window.ForeignTest(entries, r.Repository))
	if at < 0 || window.ForeignTest(left, r.Repository)(unknown[at]) {
		return isDropped
	}
	differs := func(e window.Entry) bool {
		return window.ForeignTest([]window.Entry{e, unknown[at]}, r.Repository)(unknown[at])
	}
	isDropped[slices.IndexFunc(entries, differs)] = false
	return isDropped
}

// AddListingWarnings sets r.NoteCount, and adds to r.Warnings the listing's own warnings: about
// ignored lines, and about changelog notes that name no known commit. They go last or, if most
// notes are of that kind, first.
func (r *Result) AddListingWarnings(list *listing.Listing) {
	isFound := make([]bool, len(r.Commits))
	for _, c := range r.Commits {
		isFound[c.Entry] = !c.Hash.IsZero()
	}
	r.NoteCount = list.CountNotes(func(entry int) bool { return isFound[entry] })
	if r.NoteCount.IsMostlyUnresolved() {
		r.Warnings = slices.Concat(list.WarningsWith(r.NoteCount), r.Warnings)
	} else {
		r.Warnings = slices.Concat(r.Warnings, list.WarningsWith(r.NoteCount))
	}
}
