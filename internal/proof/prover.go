// Package proof compares the contents of commits. It proves that one commit reverts or backports
// another, and that a commit changes nothing under a pathspec. A commit message is never a proof: it
// only selects what to compare through the API, or gives a reason to keep a commit. The package may
// import history, patch, pathspec and the packages below them.
package proof

import (
	"context"
	"errors"
	"hash/maphash"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/patch"
)

// Prover compares the commits of one source, and caches what it reads. Contents that are not
// available, as in a partial clone, prove nothing and are no error. Lacks reports them.
type Prover struct {
	source  history.Source
	remote  history.Remote // nil for a local source
	changes map[history.Hash][]history.Change
	weights map[history.Hash]patch.Weight
	binary  map[history.Hash]bool // by blob
	lacking map[history.Hash]bool // by commit or blob

	landings map[landingKey]landing
}

// New returns a Prover that reads from source.
func New(source history.Source) *Prover {
	remote, _ := source.(history.Remote)
	return &Prover{
		source: source, remote: remote,
		changes: map[history.Hash][]history.Change{}, weights: map[history.Hash]patch.Weight{}, lacking: map[history.Hash]bool{},
		binary: map[history.Hash]bool{}, landings: map[landingKey]landing{},
	}
}

// Lacks reports whether some check of commit c has been skipped so far, because contents were not
// available.
func (p *Prover) Lacks(c history.Hash) bool { return p.lacking[c] }

// Remedy tells the user how to get the contents that were missing.
func (p *Prover) Remedy() string {
	if p.remote != nil {
		return "a run spends at most half of GitHub's hourly API allowance on files, so use a full clone"
	}
	return "use a clone without --filter, or --source github"
}

// changesOf returns a commit's changes, and caches them. If its trees are not available, it records
// that for Lacks and returns no changes and no error.
func (p *Prover) changesOf(ctx context.Context, c *history.Commit) ([]history.Change, error) {
	if changes, ok := p.changes[c.Hash]; ok {
		return changes, nil
	}
	changes, err := p.source.Changes(ctx, c)
	err = p.recordIfMissing(c, err)
	if err != nil {
		return nil, err
	}
	p.changes[c.Hash] = changes
	return changes, nil
}

// recordIfMissing handles an error which only says that contents are not available: it records that
// for Lacks, and returns nil. It returns any other error as it is.
func (p *Prover) recordIfMissing(c *history.Commit, err error) error {
	if errors.Is(err, history.ErrNoContent) || errors.Is(err, history.ErrShallow) {
		p.lacking[c.Hash] = true
		return nil
	}
	return err
}

var seed = maphash.MakeSeed()

// pathsHash hashes the set of paths that a commit changes. A revert or a backport has the same hash as
// its original.
func pathsHash(changes []history.Change) (sum uint64) {
	for _, change := range changes {
		sum += maphash.String(seed, change.Path)
	}
	return sum
}

// editSum is a checksum of the lines that a commit adds, less those that it removes. It is equal for
// commits that make the same change, and negated for a commit's exact inverse.
func (p *Prover) editSum(ctx context.Context, c *history.Commit) (sum patch.Weight, err error) {
	for _, change := range p.changes[c.Hash] {
		difference, err := p.weightChange(ctx, c, change)
		if err != nil {
			return sum, err
		}
		sum = sum.Plus(maphash.String(seed, change.Path)|1, difference)
	}
	return sum, nil
}

// weightChange returns the weight of a file after a change, less its weight before. A change to or
// from a binary file only ever matches one between the same two versions. So their hashes serve as
// weights, and once one side is known to be binary the other need not be read.
func (p *Prover) weightChange(ctx context.Context, c *history.Commit, change history.Change) (patch.Weight, error) {
	hasBinary := func() bool { return p.binary[change.Old.Hash] || p.binary[change.New.Hash] }
	var weights [2]patch.Weight
	for i, f := range []history.File{change.New, change.Old} {
		if hasBinary() {
			break
		}
		weight, err := p.weigh(ctx, c, f)
		if err != nil {
			return weight, err
		}
		weights[i] = weight
	}
	if hasBinary() {
		return hashWeight(change.New).Minus(hashWeight(change.Old)), nil
	}
	return weights[0].Minus(weights[1]), nil
}

func hashWeight(f history.File) patch.Weight {
	return patch.Weight{Lines: maphash.Comparable(seed, f.Hash)}
}

// weigh returns a file's patch.Weight, and caches it. For a binary file, a link or a submodule it
// derives the weight from the hash. It does the same if the contents are missing, which still finds a
// revert when nothing else changed the file in between, and then records that for Lacks(c).
func (p *Prover) weigh(ctx context.Context, c *history.Commit, f history.File) (patch.Weight, error) {
	weight, known := p.weights[f.Hash]
	if !known {
		weight = hashWeight(f)
		if f.IsRegular() {
			content, err := p.source.Blob(ctx, f.Hash)
			switch {
			case errors.Is(err, history.ErrNoContent):
				p.lacking[f.Hash] = true
			case err != nil:
				return weight, err
			case patch.IsBinary(content):
				p.binary[f.Hash] = true
			default:
				weight = patch.Weigh(content)
			}
		}
		p.weights[f.Hash] = weight
	}
	if p.lacking[f.Hash] {
		p.lacking[c.Hash] = true
	}
	return weight, nil
}

// direction says whether a commit is to repeat another or to undo it.
type direction bool

const (
	repeats direction = false
	undoes  direction = true
)

// matches reports whether later exactly repeats or undoes earlier. Their changes must have been read.
func (p *Prover) matches(ctx context.Context, later *history.Commit, d direction, earlier *history.Commit) (bool, error) {
	xs, ys := p.changes[earlier.Hash], p.changes[later.Hash]
	if len(xs) != len(ys) || len(xs) == 0 {
		return false, nil
	}
	for i, y := range ys {
		if d == undoes {
			y.Old, y.New = y.New, y.Old
		}
		if same, err := p.sameChange(ctx, xs[i], y); !same {
			return false, p.recordIfMissing(later, err)
		}
	}
	return true, nil
}

// sameChange reports whether two changes make the same edit to the same file, even if they start from
// different versions of it.
func (p *Prover) sameChange(ctx context.Context, x, y history.Change) (bool, error) {
	if x == y {
		return true, nil
	}
	sameModes := x.Old.Mode == y.Old.Mode && x.New.Mode == y.New.Mode
	modesStay := x.Old.Mode == x.New.Mode && y.Old.Mode == y.New.Mode
	if x.Path != y.Path || !sameModes && !modesStay || !editsText(x) || !editsText(y) {
		return false, nil
	}
	if x.Old.Hash == x.New.Hash || y.Old.Hash == y.New.Hash {
		return x.Old.Hash == x.New.Hash && y.Old.Hash == y.New.Hash, nil
	}
	first, err := p.edit(ctx, x)
	if err != nil {
		return false, err
	}
	second, err := p.edit(ctx, y)
	if err != nil {
		return false, err
	}
	return patch.Same(ctx, first, second)
}

// editsText reports whether the path is an ordinary file both before and after the change.
func editsText(change history.Change) bool { return change.Old.IsRegular() && change.New.IsRegular() }

func (p *Prover) edit(ctx context.Context, change history.Change) (e patch.Edit, err error) {
	e.Before, err = p.source.Blob(ctx, change.Old.Hash)
	if err == nil {
		e.After, err = p.source.Blob(ctx, change.New.Hash)
	}
	return e, err
}
