package remote

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// expected remembers which objects are likely to be wanted together, so that a request for one
// can bring the others. It maps each object that has not been requested yet to its group.
type expected map[history.Hash][]history.Hash

// add notes a group, in the order in which it will be wanted. An object that is in several
// groups stays with the largest.
func (e expected) add(group []history.Hash) {
	for _, hash := range group {
		if len(group) > len(e[hash]) {
			e[hash] = group
		}
	}
}

// take returns wanted, then the members of its group that follow it, then those that precede
// it, up to size in all. It leaves out those that have been taken before.
func (e expected) take(wanted history.Hash, size int) []history.Hash {
	batch, group := []history.Hash{wanted}, e[wanted]
	delete(e, wanted)
	start := slices.Index(group, wanted)
	for i := 1; i < len(group) && len(batch) < size; i++ {
		hash := group[(start+i)%len(group)]
		if e[hash] != nil {
			batch = append(batch, hash)
			delete(e, hash)
		}
	}
	return batch
}
