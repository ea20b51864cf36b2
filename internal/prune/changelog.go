package prune

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
)

// Verdicts returns what the listing that was pruned needs to rewrite itself.
func (r *Result) Verdicts() listing.Verdicts {
	verdicts := listing.Verdicts{Dropped: make([]bool, len(r.Commits))}
	stays := map[history.Hash]bool{}
	for _, c := range r.Commits {
		verdicts.Dropped[c.Entry] = c.Verdict() == Drop
		if c.Verdict() != Drop && !c.Hash.IsZero() {
			stays[c.Hash] = true
			verdicts.Staying = append(verdicts.Staying, listing.Entry{Hash: c.Hash.String(), PR: c.PR})
		}
	}
	for _, c := range r.Commits {
		if c.Reason == Duplicate && stays[c.Hash] {
			verdicts.Repeated = append(verdicts.Repeated, c.Entry)
		}
	}
	for _, c := range r.Unlisted {
		verdicts.Staying = append(verdicts.Staying, listing.Entry{Hash: c.Hash.String(), PR: c.PR})
	}
	return verdicts
}

// AddListingWarnings adds what there is to say about the listing that was pruned: the lines that
// were passed over, and the notes of a changelog that could not be judged. If those are
// most of it, that is said first.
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
