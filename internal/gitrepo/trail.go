package gitrepo

import (
	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

// trail guesses where a commit lies in a pack. git packs commits newest first, so a walk mostly
// wants the entry after the one it has just read, and can do without the index. A guess is
// checked against its hash like any object, so a wrong one only costs time.
type trail struct {
	next int64        // where the entry after the last commit starts
	hope history.Hash // that commit's first parent, if the commit itself followed the one before
}

// follow returns an object if the trail leads to it.
func (p *pack) follow(hash history.Hash) (object, bool) {
	if hash != p.trail.hope || hash.IsZero() {
		return object{}, false
	}
	o, err := p.objectAt(p.trail.next)
	if err != nil || o.hash() != hash {
		p.trail = trail{}
		return object{}, false
	}
	p.extendTrail(o, p.trail.next)
	return o, true
}

// extendTrail takes the object that has just been read, and its offset.
func (p *pack) extendTrail(o object, offset int64) {
	if o.kind != plumbing.CommitObject {
		return
	}
	inStep := offset == p.trail.next
	if p.trail = (trail{next: p.entries.end()}); inStep {
		_, rest, _ := cutHashLine(o.data, "tree ")
		p.trail.hope, _, _ = cutHashLine(rest, "parent ")
	}
}
