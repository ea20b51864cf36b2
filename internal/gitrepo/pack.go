package gitrepo

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"github.com/perfprune/perfprune/internal/history"
)

// maxDeltaChain is well above the 4,095 that git can write.
const maxDeltaChain = 10_000

var errDeltaLoop = errors.New("its deltas form a loop")

// pack is a pack file with its index. Both stay open, and so outlive a repack that deletes them.
type pack struct {
	file, indexFile *os.File
	index           *index
	body            *io.SectionReader
	verified        bool // the index's checksum was found right
	spotChecks      int64
	trail           trail
	packTools
}

// packTools is what a repository's packs share, so that memory does not grow with their number.
type packTools struct {
	entries *entryReader
	bases   *cache[packEntry]
}

type packEntry struct {
	pack   *pack
	offset int64
}

// openPack takes the path that the two files share, without an extension.
func openPack(stem string, tools packTools) (*pack, error) {
	indexFile, err := os.Open(stem + ".idx")
	if err != nil {
		return nil, err
	}
	file, err := os.Open(stem + ".pack")
	if err != nil {
		return nil, errors.Join(err, indexFile.Close())
	}
	p := &pack{file: file, indexFile: indexFile, packTools: tools}
	if err := p.load(); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *pack) load() error {
	indexSize, err := p.indexFile.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if p.index, err = openIndex(p.indexFile, indexSize); err != nil {
		return p.indexError(err)
	}
	expected, err := p.index.packChecksum()
	if err != nil {
		return p.indexError(err)
	}
	size, err := p.file.Seek(-int64(hashSize), io.SeekEnd)
	var actual history.Hash
	if err == nil {
		_, err = io.ReadFull(p.file, actual[:])
	}
	if err != nil || actual != expected {
		return damaged(p.file.Name(), errors.New("it is cut short, or does not belong to its index"))
	}
	p.body = io.NewSectionReader(p.file, 0, size)
	return nil
}

func (p *pack) close() error { return errors.Join(p.file.Close(), p.indexFile.Close()) }

func (p *pack) indexError(err error) error {
	if err == nil || errors.Is(err, errMissing) {
		return err
	}
	return damaged(p.indexFile.Name(), err)
}

// read returns an object, or only its kind if whole is false.
func (p *pack) read(hash history.Hash, whole bool) (object, error) {
	if whole {
		if o, ok := p.follow(hash); ok {
			return o, nil
		}
	}
	return p.lookUp(hash, whole)
}

// lookUp is read by way of the index.
func (p *pack) lookUp(hash history.Hash, whole bool) (o object, err error) {
	offset, err := p.index.find(hash)
	if err != nil {
		return object{}, p.indexError(err)
	}
	if !whole {
		o.kind, err = p.kindAt(offset)
	} else if o, err = p.objectAt(offset); err == nil && o.hash() != hash {
		err = errWrongHash
	} else if err == nil {
		p.extendTrail(o, offset)
	}
	if err != nil && !errors.Is(err, errTooLarge) {
		err = damaged(fmt.Sprintf("object %s in %s", hash, p.file.Name()), err)
	}
	return o, err
}

func (p *pack) kindAt(offset int64) (plumbing.ObjectType, error) {
	for range maxDeltaChain {
		if o, ok := p.bases.get(packEntry{p, offset}); ok {
			return o.kind, nil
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

// objectAt follows deltas down to a whole object or a cached one, then applies them.
func (p *pack) objectAt(offset int64) (object, error) {
	var deltas []int64
	for len(deltas) < maxDeltaChain {
		if base, ok := p.bases.get(packEntry{p, offset}); ok {
			return p.applyDeltas(base, deltas)
		}
		header, err := p.headerAt(offset)
		if err != nil {
			return object{}, err
		}
		if header.kind.IsDelta() {
			deltas, offset = append(deltas, offset), header.baseOffset
			continue
		}
		base := object{kind: header.kind}
		if len(deltas) == 0 && base.kind == plumbing.CommitObject { // few commits serve as bases
			p.entries.commit, err = p.entries.data(header, p.entries.commit)
			return object{base.kind, p.entries.commit}, err
		}
		if base.data, err = p.entries.data(header, nil); err != nil {
			return object{}, err
		}
		p.bases.put(packEntry{p, offset}, base)
		return p.applyDeltas(base, deltas)
	}
	return object{}, errDeltaLoop
}

func (p *pack) applyDeltas(o object, offsets []int64) (object, error) {
	for _, offset := range slices.Backward(offsets) {
		header, err := p.entries.header(p.body, offset)
		if err != nil {
			return object{}, err
		}
		delta, err := p.entries.data(header, nil)
		if err != nil {
			return object{}, err
		}
		if resultSize(delta) > maxObjectSize {
			return object{}, errTooLarge
		}
		if o.data, err = packfile.PatchDelta(o.data, delta); err != nil {
			return object{}, err
		}
		p.bases.put(packEntry{p, offset}, o)
	}
	return o, nil
}

// resultSize reads the second of the two sizes that start a delta. PatchDelta refuses bad ones.
func resultSize(delta []byte) uint64 {
	_, n := binary.Uvarint(delta)
	size, _ := binary.Uvarint(delta[max(n, 0):])
	return size
}

// headerAt gives either form of delta its baseOffset.
func (p *pack) headerAt(offset int64) (entryHeader, error) {
	header, err := p.entries.header(p.body, offset)
	if err == nil && header.kind == plumbing.REFDeltaObject {
		if header.baseOffset, err = p.index.find(header.baseHash); err != nil {
			err = fmt.Errorf("its base %s %w", header.baseHash, err)
		}
	}
	return header, err
}
