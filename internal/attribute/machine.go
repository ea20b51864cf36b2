package attribute

import (
	"cmp"

	"github.com/perfprune/perfprune/internal/snapshot"
)

// checkMachine notes what changed in the machine at the likeliest place where anything did.
// A commit without a snapshot, as a bisection leaves, goes by the nearest one at its own level.
func (a *attributor) checkMachine(q *inquiry) {
	if len(a.environments) == 0 {
		return
	}
	var earlier, later *snapshot.Snapshot
	for _, p := range q.Points[q.From:q.At] {
		earlier = cmp.Or(a.environments[a.ancestry.positions[p.Hash]], earlier)
	}
	for _, p := range q.Points[q.At:q.To] {
		later = cmp.Or(later, a.environments[a.ancestry.positions[p.Hash]])
	}
	for _, g := range q.gaps {
		before, after := cmp.Or(a.environments[g.good], earlier), cmp.Or(a.environments[g.bad], later)
		if q.Environment = snapshot.Compare(before, after); len(q.Environment) > 0 {
			return
		}
	}
	before, after := a.environments[q.gaps[0].good], a.environments[q.gaps[0].bad]
	q.Troubles, q.SameMachine = snapshot.Compare(nil, after), before != nil && after != nil
}
