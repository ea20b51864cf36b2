package pack

import (
	"context"

	"github.com/perfprune/perfprune/internal/history"
)

// spotCheckCost is how many bytes of an index can be checksummed in the time of one spot check.
const spotCheckCost = 512 << 10

// ConfirmAbsent is called after a search for a prefix found nothing. It returns an error if an index
// is damaged, so that the search may have missed an object. It checks only the rows around the prefix
// at first, and verifies the whole index once such spot checks have cost as much as that.
func (s *Set) ConfirmAbsent(ctx context.Context, prefix Prefix) error {
	return s.each(func(p *pack) (bool, error) {
		p.spotChecks++
		if p.indexVerified || p.spotChecks*spotCheckCost < p.index.size && p.spotCheck(prefix) {
			return false, ctx.Err()
		}
		if err := p.index.verify(); err != nil {
			return false, p.indexError(err)
		}
		p.indexVerified = true
		return false, ctx.Err()
	})
}

// spotCheck reports whether the index rows with a prefix, and the row on either side, lead to
// objects with the hashes that they name. If so, no row with the prefix can have been lost.
func (p *pack) spotCheck(prefix Prefix) bool {
	start, _, err := p.index.seek(prefix.First)
	if err != nil {
		return false
	}
	if start > 0 {
		before, intact := p.checkRow(start - 1)
		if !intact || CompareHashes(before, prefix.First) >= 0 {
			return false
		}
	}
	for position := start; position < p.index.count(); position++ {
		name, intact := p.checkRow(position)
		if !intact || CompareHashes(name, prefix.First) < 0 {
			return false
		}
		if CompareHashes(name, prefix.Last) > 0 {
			break
		}
	}
	return true
}

// checkRow returns the hash in a row of the index, and whether the row leads to an object with that
// hash.
func (p *pack) checkRow(position int64) (name history.Hash, intact bool) {
	name, err := p.index.name(position)
	if err != nil {
		return name, false
	}
	offset, err := p.index.find(name)
	if err != nil {
		return name, false
	}
	_, err = p.checkedObjectAt(offset, name)
	return name, err == nil
}
