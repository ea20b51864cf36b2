package pack

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sort"

	"github.com/perfprune/perfprune/internal/history"
)

const (
	indexMagic   = "\xfftOc\x00\x00\x00\x02"
	fanoutSize   = 256 * 4
	indexTrailer = 2 * hashSize // the pack's checksum, then the index's own
	windowNames  = 96           // names fetched by one read
	largeOffset  = 1 << 31      // from here on, version 2 stores the position of a 64-bit offset
)

var errIndexSize = errors.New("its size does not fit its number of objects")

// index searches a pack's .idx file in place. A small one is loaded whole instead, so that a
// search through hundreds of packs opens no files. It does not use mmap,
// with which a file that shrinks would kill the process.
type index struct {
	file   io.ReaderAt
	size   int64
	fanout [257]int64 // fanout[b] is the number of names whose first byte is below b

	loaded  []byte // the whole file, or nil
	commits commitRows

	// Version 1 has rows of an offset and a name; version 2 has a table of each.
	version1      bool
	names, stride int64
	window        [windowNames * (hashSize + 4)]byte
	// The last object found, as a caller often asks for its type and then for its data.
	lastHash   history.Hash
	lastOffset int64
}

// openIndex reads the fan-out table of an index of version 1 or 2, and checks the file's size against
// it.
func openIndex(file io.ReaderAt, size int64) (*index, error) {
	x := &index{file: file, size: size}
	head, err := x.read(0, len(indexMagic)+fanoutSize)
	if err != nil {
		return nil, err
	}
	table, version2 := bytes.CutPrefix(head, []byte(indexMagic))
	for b := range 256 {
		x.fanout[b+1] = int64(binary.BigEndian.Uint32(table[4*b:]))
		if x.fanout[b+1] < x.fanout[b] {
			return nil, errors.New("its first table is out of order")
		}
	}
	var spare int64 // version 2 may end in 64-bit offsets
	if version2 {
		x.names, x.stride = int64(len(head)), int64(hashSize)
		spare = size - x.names - x.count()*(x.stride+8) - int64(indexTrailer)
	} else {
		x.version1, x.names, x.stride = true, fanoutSize+4, int64(hashSize)+4
		spare = size - fanoutSize - x.count()*x.stride - int64(indexTrailer)
	}
	if spare < 0 || spare%8 != 0 || spare > 8*x.count() || x.version1 && spare != 0 {
		return nil, errIndexSize
	}
	return x, nil
}

func (x *index) count() int64 { return x.fanout[256] }

// read returns bytes that are valid until the next read.
func (x *index) read(at int64, n int) ([]byte, error) {
	if at+int64(n) <= int64(len(x.loaded)) {
		return x.loaded[at:][:n], nil
	}
	_, err := x.file.ReadAt(x.window[:n], at)
	if errors.Is(err, io.EOF) {
		err = errors.New("it is cut short")
	}
	return x.window[:n], err
}

// load reads the whole file. If that fails, it keeps what it got, and a later read of the rest
// reports the failure.
func (x *index) load() {
	whole := make([]byte, x.size)
	n, _ := x.file.ReadAt(whole, 0)
	x.loaded = whole[:n]
}

// seek returns the position of the first name that is not below target, and whether it is
// target. Hashes are evenly distributed, so interpolation search finds it in one or two reads.
// After four misses it falls back on binary search.
func (x *index) seek(target history.Hash) (position int64, found bool, err error) {
	low, high := x.fanout[target[0]], x.fanout[int(target[0])+1]
	lowKey, highKey := 0.0, float64(math.MaxUint32)
	for guesses := 0; low < high; guesses++ {
		share := 0.5
		if guesses < 4 && lowKey < highKey {
			share = (interpolationKey(target[:]) - lowKey) / (highKey - lowKey)
		}
		n := min(windowNames, high-low)
		start := max(low, min(low+int64(share*float64(high-low))-n/2, high-n))
		rows, err := x.read(x.names+start*x.stride, int((n-1)*x.stride)+hashSize)
		if err != nil {
			return 0, false, err
		}
		name := func(i int) []byte { return rows[i*int(x.stride):][:hashSize] }
		i, found := sort.Find(int(n), func(i int) int { return bytes.Compare(target[:], name(i)) })
		switch {
		case found || 0 < i && i < int(n):
			return start + int64(i), found, nil
		case i == 0:
			high, highKey = start, interpolationKey(name(0))
		default:
			low, lowKey = start+n, interpolationKey(name(i-1))
		}
	}
	return low, false, nil
}

// interpolationKey orders a name among those with the same first byte.
func interpolationKey(name []byte) float64 { return float64(binary.BigEndian.Uint32(name[1:])) }

// find returns where an object starts in the pack, or ErrMissing.
func (x *index) find(hash history.Hash) (int64, error) {
	if hash == x.lastHash && x.lastOffset != 0 {
		return x.lastOffset, nil
	}
	if offset, found := x.commits.find(hash); found {
		return offset, nil
	}
	position, found, err := x.seek(hash)
	switch {
	case err != nil:
		return 0, err
	case !found:
		return 0, ErrMissing
	}
	offset, err := x.offset(position)
	if err == nil {
		x.lastHash, x.lastOffset = hash, offset
	}
	return offset, err
}

func (x *index) name(position int64) (history.Hash, error) {
	name, err := x.read(x.names+position*x.stride, hashSize)
	return history.Hash(name), err
}

// offsetTable returns where the offsets of version 2 start, after the names and the CRCs.
func (x *index) offsetTable() int64 { return x.names + x.count()*(x.stride+4) }

// offset returns where in the pack the object at a position of the index starts.
func (x *index) offset(position int64) (int64, error) {
	offsets := x.offsetTable()
	at := offsets + 4*position
	if x.version1 {
		at = fanoutSize + position*x.stride
	}
	field, err := x.read(at, 4)
	if err != nil {
		return 0, err
	}
	offset := int64(binary.BigEndian.Uint32(field))
	if offset < largeOffset || x.version1 {
		return offset, nil
	}
	field, err = x.read(offsets+4*x.count()+8*(offset-largeOffset), 8)
	return int64(binary.BigEndian.Uint64(field)), err
}

// appendMatches appends the names that have a prefix.
func (x *index) appendMatches(hashes []history.Hash, prefix Prefix) ([]history.Hash, error) {
	position, found, err := x.seek(prefix.First)
	if err != nil || prefix.IsWhole() {
		if found {
			hashes = append(hashes, prefix.First)
		}
		return hashes, err
	}
	for ; position < x.fanout[int(prefix.First[0])+1]; position++ {
		name, err := x.name(position)
		if err != nil || CompareHashes(name, prefix.Last) > 0 {
			return hashes, err
		}
		if CompareHashes(name, prefix.First) < 0 {
			return hashes, errors.New("its names are out of order")
		}
		hashes = append(hashes, name)
	}
	return hashes, nil
}

// packChecksum returns the last bytes of the pack that the index was made for.
func (x *index) packChecksum() (history.Hash, error) {
	sum, err := x.read(x.size-int64(indexTrailer), hashSize)
	return history.Hash(sum), err
}

// verify checks the checksum of the whole file.
func (x *index) verify() error {
	body := x.size - int64(hashSize)
	digest := sha1.New()
	file := x.file
	if int64(len(x.loaded)) == x.size {
		file = bytes.NewReader(x.loaded)
	}
	if _, err := io.Copy(digest, io.NewSectionReader(file, 0, body)); err != nil {
		return err
	}
	sum, err := x.read(body, hashSize)
	if err == nil && !bytes.Equal(sum, digest.Sum(nil)) {
		err = errors.New("its checksum is wrong")
	}
	return err
}
