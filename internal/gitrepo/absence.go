package gitrepo

import (
	"context"

	"github.com/perfprune/perfprune/internal/history"
)

// spotCheckCost is how much of an index can be checksummed in the time of one spot check.
const spotCheckCost = 512 << 10

// confirmAbsence rules out a damaged index as the reason why a span seemed to hold no commit.
// It makes spot checks for as long as they are cheaper than the checksum of a whole index.
func (s *objectStore) confirmAbsence(ctx context.Context, empty span) error {
	for _, p := range s.packs {
		if err := ctx.Err(); err != nil {
			return err
		}
		p.spotChecks++
		if p.verified || p.spotChecks*spotCheckCost < p.index.size && p.spotCheck(empty) {
			continue
		}
		if err := p.index.verify(); err != nil {
			return p.indexError(err)
		}
		p.verified = true
	}
	return nil
}

// spotCheck reports whether the index's rows in a span, and the one on either side, lead to
// objects with the hashes that they name. Then no row of the span can have been lost.
func (p *pack) spotCheck(s span) bool {
	start, _, err := p.index.seek(s.first)
	if err != nil {
		return false
	}
	if start > 0 {
		if before, sound := p.checkRow(start - 1); !sound || compareHashes(before, s.first) >= 0 {
			return false
		}
	}
	for position := start; position < p.index.count(); position++ {
		name, sound := p.checkRow(position)
		if !sound || compareHashes(name, s.first) < 0 {
			return false
		}
		if compareHashes(name, s.last) > 0 {
			break
		}
	}
	return true
}

func (p *pack) checkRow(position int64) (name history.Hash, sound bool) {
	name, err := p.index.name(position)
	if err == nil {
		_, err = p.lookUp(name, true)
	}
	return name, err == nil
}
