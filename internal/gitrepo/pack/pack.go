package pack

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

const (
	// maxDeltaChain is well above the 4,095 that git can write.
	maxDeltaChain = 10_000
	// An object is large from this size on. Large objects have a cache of their own, which must
	// hold several of them. The same size for small ones would only waste memory.
	largeObject    = 256 << 10
	smallCacheSize = 12 << 20
	largeCacheSize = 64 << 20
	// Indexes up to smallIndex are loaded whole, until they total indexMemory.
	smallIndex  = 128 << 10
	indexMemory = 32 << 20
)

var errDeltaLoop = errors.New("its deltas form a loop")

// shared is what the packs of a Set have in common, so that neither memory nor open files grow
// with their number.
type shared struct {
	files        filePool
	entries      *entryReader
	small, large *Cache[location] // objects that may be the base of a delta
	indexBudget  int64            // what is left of indexMemory
}

func newShared() *shared {
	return &shared{
		entries: newEntryReader(), indexBudget: indexMemory,
		small: NewCache[location](smallCacheSize), large: NewCache[location](largeCacheSize),
	}
}

type location struct {
	pack   *pack
	offset int64
}

// pack is a pack file and its index.
type pack struct {
	stem                string // the path of both files, without an extension
	packFile, indexFile *file
	index               *index
	body                *io.SectionReader // the pack file without its checksum
	indexVerified       bool              // the index's checksum was found correct
	spotChecks          int64
	*shared
}

func openPack(stem string, s *shared) (*pack, error) {
	indexFile, err := s.files.openFile(stem + ".idx")
	if err != nil {
		return nil, err
	}
	packFile, err := s.files.openFile(stem + ".pack")
	if err != nil {
		indexFile.close()
		return nil, err
	}
	p := &pack{stem: stem, packFile: packFile, indexFile: indexFile, shared: s}
	p.body = io.NewSectionReader(packFile, 0, max(0, packFile.info.Size()-int64(hashSize)))
	if err := p.openIndex(); err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// openIndex also checks that the index was made for this pack.
func (p *pack) openIndex() (err error) {
	p.index, err = openIndex(p.indexFile, p.indexFile.info.Size())
	if err != nil {
		return p.indexError(err)
	}
	if size := p.index.size; size <= smallIndex && size <= p.indexBudget {
		p.indexBudget -= size
		p.index.load()
	}
	expected, err := p.index.packChecksum()
	if err != nil {
		return p.indexError(err)
	}
	var actual history.Hash
	_, err = p.packFile.ReadAt(actual[:], p.body.Size())
	if err != nil || actual != expected {
		return Damaged(p.packFile.path, errors.New("it is cut short, or does not belong to its index"))
	}
	return nil
}

func (p *pack) close() {
	p.packFile.close()
	p.indexFile.close()
}

func (p *pack) isReplaced() bool { return p.packFile.replaced || p.indexFile.replaced }

// indexError names the index in an error from reading it.
func (p *pack) indexError(err error) error {
	if err == nil || errors.Is(err, ErrMissing) {
		return err
	}
	return Damaged(p.indexFile.path, err)
}

// objectError names the object and the pack in an error from decoding it.
func (p *pack) objectError(hash history.Hash, err error) error {
	if err == nil || errors.Is(err, ErrTooLarge) {
		return err
	}
	return Damaged(fmt.Sprintf("object %s in %s", hash, p.packFile.path), err)
}

// find returns an object's offset in the pack, or ErrMissing.
func (p *pack) find(hash history.Hash) (int64, error) {
	offset, err := p.index.find(hash)
	return offset, p.indexError(err)
}

func (p *pack) cached(offset int64) (Object, bool) {
	if o, ok := p.small.Get(location{p, offset}); ok {
		return o, true
	}
	return p.large.Get(location{p, offset})
}

func (p *pack) cache(offset int64, o Object) {
	if len(o.Data) < largeObject {
		p.small.Put(location{p, offset}, o)
	} else {
		p.large.Put(location{p, offset}, o)
	}
}

// typeAt returns an object's type, following a chain of deltas by their headers alone.
func (p *pack) typeAt(offset int64) (plumbing.ObjectType, error) {
	for range maxDeltaChain {
		if o, ok := p.cached(offset); ok {
			return o.Type, nil
		}
		header, err := p.headerAt(offset)
		if err != nil {
			return 0, err
		}
		if !header.kind.IsDelta() {
			return header.kind, nil
		}
		offset = header.baseOffset
	}
	return 0, errDeltaLoop
}

// commitStartAt returns at least the first bytes of the commit at an offset, or nil for any other
// object. It also tells the index where it found a commit.
func (p *pack) commitStartAt(offset int64) ([]byte, error) {
	header, err := p.entries.header(p.body, offset)
	if err != nil {
		return nil, err
	}
	if header.kind == plumbing.CommitObject {
		p.index.noteCommit(offset)
		return p.entries.start(header)
	}
	o, err := p.objectAt(offset) // a delta cannot be read in part
	if err != nil || o.Type != plumbing.CommitObject {
		return nil, err
	}
	return o.Data, nil
}

// checkedObjectAt reads the object at an offset, and fails with ErrWrongHash unless it has the given
// hash.
func (p *pack) checkedObjectAt(offset int64, hash history.Hash) (Object, error) {
	o, err := p.objectAt(offset)
	if err == nil && o.Hash() != hash {
		err = ErrWrongHash
	}
	return o, err
}

// objectAt follows a chain of deltas down to a whole or cached object, then applies them.
func (p *pack) objectAt(offset int64) (Object, error) {
	var deltas []int64
	for len(deltas) < maxDeltaChain {
		if base, ok := p.cached(offset); ok {
			return p.applyDeltas(base, deltas)
		}
		header, err := p.headerAt(offset)
		if err != nil {
			return Object{}, err
		}
		if header.kind.IsDelta() {
			deltas, offset = append(deltas, offset), header.baseOffset
			continue
		}
		if len(deltas) == 0 && header.kind == plumbing.CommitObject { // few commits are bases, so do not cache it
			p.entries.commit, err = p.entries.data(header, p.entries.commit)
			return Object{header.kind, p.entries.commit}, err
		}
		data, err := p.entries.data(header, nil)
		if err != nil {
			return Object{}, err
		}
		base := Object{header.kind, data}
		p.cache(offset, base)
		return p.applyDeltas(base, deltas)
	}
	return Object{}, errDeltaLoop
}

// applyDeltas applies the deltas at the offsets, last first. It caches the result, and those
// versions on the way that had to be built.
func (p *pack) applyDeltas(base Object, offsets []int64) (Object, error) {
	version := newRope(base.Data)
	for i, offset := range slices.Backward(offsets) {
		header, err := p.entries.header(p.body, offset)
		if err != nil {
			return Object{}, err
		}
		delta, err := p.entries.data(header, nil)
		if err != nil {
			return Object{}, err
		}
		version, err = version.apply(delta)
		if err != nil {
			return Object{}, err
		}
		if i == 0 || version.isFlat() {
			base.Data = version.bytes()
			p.cache(offset, base)
		}
	}
	return base, nil
}

// headerAt reads an entry's header, and sets baseOffset for both kinds of delta.
func (p *pack) headerAt(offset int64) (entryHeader, error) {
	header, err := p.entries.header(p.body, offset)
	if err != nil || header.kind != plumbing.REFDeltaObject {
		return header, err
	}
	header.baseOffset, err = p.index.find(header.baseHash)
	if err != nil {
		return header, fmt.Errorf("its base %s %w", header.baseHash, err)
	}
	return header, nil
}
