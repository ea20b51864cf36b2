package gitrepo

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
)

var errIndexSize = errors.New("its size does not fit its number of objects")

// index searches a pack's .idx file in place. It reads the file and does not map it: mapped
// pages count as the process's memory, and a file that shrinks would kill the process.
type index struct {
	file   io.ReaderAt
	size   int64
	fanout [257]int64 // fanout[b] names start with a byte below b
	// Version 1 has rows of an offset and a name; version 2 has a table of each.
	version1      bool
	names, stride int64
	window        [windowNames * (hashSize + 4)]byte
	// The last object found, as a question about its kind is often followed by one for its data.
	lastHash   history.Hash
	lastOffset int64
}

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

// read returns bytes that hold until the next read.
func (x *index) read(at int64, n int) ([]byte, error) {
	_, err := x.file.ReadAt(x.window[:n], at)
	if errors.Is(err, io.EOF) {
		err = errors.New("it is cut short")
	}
	return x.window[:n], err
}

// seek returns the position of the first name that is not below target, and whether it is
// target. Hashes are spread evenly, so one or two reads at a guessed place find it. Should
// guesses keep failing, it bisects.
func (x *index) seek(target history.Hash) (position int64, found bool, err error) {
	low, high := x.fanout[target[0]], x.fanout[int(target[0])+1]
	lowKey, highKey := 0.0, float64(math.MaxUint32)
	for guesses := 0; low < high; guesses++ {
		share := 0.5
		if guesses < 4 && lowKey < highKey {
			share = (spreadKey(target[:]) - lowKey) / (highKey - lowKey)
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
			high, highKey = start, spreadKey(name(0))
		default:
			low, lowKey = start+n, spreadKey(name(i-1))
		}
	}
	return low, false, nil
}

// spreadKey places a name among those with the same first byte.
func spreadKey(name []byte) float64 { return float64(binary.BigEndian.Uint32(name[1:])) }

// find returns where an object starts in the pack, or errMissing.
func (x *index) find(hash history.Hash) (int64, error) {
	if hash == x.lastHash && x.lastOffset != 0 {
		return x.lastOffset, nil
	}
	position, found, err := x.seek(hash)
	switch {
	case err != nil:
		return 0, err
	case !found:
		return 0, errMissing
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

func (x *index) offset(position int64) (int64, error) {
	offsets := x.names + x.count()*(x.stride+4)
	at := offsets + 4*position
	if x.version1 {
		at = fanoutSize + position*x.stride
	}
	field, err := x.read(at, 4)
	if err != nil {
		return 0, err
	}
	const isLarge = 1 << 31
	offset := int64(binary.BigEndian.Uint32(field))
	if offset < isLarge || x.version1 {
		return offset, nil
	}
	field, err = x.read(offsets+4*x.count()+8*(offset-isLarge), 8)
	return int64(binary.BigEndian.Uint64(field)), err
}

// appendWithin appends the names in a span.
func (x *index) appendWithin(hashes []history.Hash, s span) ([]history.Hash, error) {
	position, found, err := x.seek(s.first)
	if err != nil || s.first == s.last {
		if found {
			hashes = append(hashes, s.first)
		}
		return hashes, err
	}
	for ; position < x.fanout[int(s.first[0])+1]; position++ {
		name, err := x.name(position)
		if err != nil || compareHashes(name, s.last) > 0 {
			return hashes, err
		}
		if compareHashes(name, s.first) < 0 {
			return nil, errors.New("its names are out of order")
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

// verify reads the whole file.
func (x *index) verify() error {
	body := x.size - int64(hashSize)
	digest := sha1.New()
	if _, err := io.Copy(digest, io.NewSectionReader(x.file, 0, body)); err != nil {
		return err
	}
	sum, err := x.read(body, hashSize)
	if err == nil && !bytes.Equal(sum, digest.Sum(nil)) {
		err = errors.New("its checksum is wrong")
	}
	return err
}
