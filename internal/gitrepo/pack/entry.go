package pack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	gitbinary "github.com/go-git/go-git/v5/utils/binary"
	"github.com/klauspost/compress/flate"

	"github.com/perfprune/perfprune/internal/history"
)

// entryReader reads the entries of packs. go-git's packfile.Scanner is slower, as each byte
// reaches its inflater through an interface and a checksum.
type entryReader struct {
	cursor   packCursor
	buffer   *bufio.Reader
	inflater io.ReadCloser
	peeker   peeker
	commit   []byte // a buffer that each commit reuses
}

func newEntryReader() *entryReader { return &entryReader{buffer: bufio.NewReaderSize(nil, 1024)} }

const (
	blockSize  = 4 << 10
	blockCount = 256
)

// packCursor reads sequentially from an offset, through a direct-mapped cache of blocks. Commits
// that are near in history are near in the pack, but a walk does not read them in the pack's order.
type packCursor struct {
	pack   *io.SectionReader
	at     int64
	blocks [blockCount]block
}

type block struct {
	pack  *io.SectionReader
	start int64
	data  []byte
}

// Read reads through a direct-mapped cache of the pack's blocks.
func (c *packCursor) Read(p []byte) (int, error) {
	start := c.at - c.at%blockSize
	b := &c.blocks[c.at/blockSize%blockCount]
	if b.pack != c.pack || b.start != start || c.at >= start+int64(len(b.data)) {
		data := slices.Grow(b.data[:0], blockSize)[:blockSize]
		n, err := c.pack.ReadAt(data, start)
		*b = block{c.pack, start, data[:n]}
		if c.at >= start+int64(n) {
			return 0, err
		}
	}
	n := copy(p, b.data[c.at-start:])
	c.at += int64(n)
	return n, nil
}

type entryHeader struct {
	kind       plumbing.ObjectType
	size       uint64 // of the entry's data once inflated
	baseOffset int64  // of an OFSDeltaObject
	baseHash   history.Hash
}

// header reads the header of the entry at an offset.
func (r *entryReader) header(pack *io.SectionReader, offset int64) (h entryHeader, err error) {
	const packHeaderSize = 12
	if offset < packHeaderSize || offset >= pack.Size() {
		return h, errors.New("it lies outside the pack")
	}
	r.cursor.pack, r.cursor.at = pack, offset
	r.buffer.Reset(&r.cursor)
	// The type takes three bits of the size's first byte.
	packed, err := binary.ReadUvarint(r.buffer)
	if err != nil {
		return h, err
	}
	h.kind, h.size = plumbing.ObjectType(packed>>4&7), packed>>7<<4|packed&15
	switch h.kind {
	case plumbing.CommitObject, plumbing.TreeObject, plumbing.BlobObject, plumbing.TagObject:
	case plumbing.OFSDeltaObject:
		var distance int64
		distance, err = gitbinary.ReadVariableWidthInt(r.buffer)
		h.baseOffset = offset - distance
	case plumbing.REFDeltaObject:
		var base plumbing.Hash
		base, err = gitbinary.ReadHash(r.buffer)
		h.baseHash = history.Hash(base)
	default:
		err = errors.New("it is of no known type")
	}
	return h, err
}

// zlibHeaderSize is the number of bytes that zlib puts before the deflated data.
const zlibHeaderSize = 2

// data inflates the entry whose header was read last, into buffer if it fits. It ignores zlib's
// checksum, since the object's hash is checked.
func (r *entryReader) data(h entryHeader, buffer []byte) ([]byte, error) {
	if h.size > MaxObjectSize {
		return nil, ErrTooLarge
	}
	if err := r.resetInflater(); err != nil {
		return nil, err
	}
	data := slices.Grow(buffer[:0], int(h.size))[:h.size]
	if _, err := io.ReadFull(r.inflater, data); err != nil {
		return nil, err
	}
	return data, nil
}

// start inflates the start of the entry whose header was read last. For a commit, that includes
// the committer's line unless the names are long or there are many parents.
func (r *entryReader) start(h entryHeader) ([]byte, error) {
	const deflatedSize, maxSize = 512, 1024
	deflated, _ := r.buffer.Peek(deflatedSize) // the pack may end sooner
	r.commit = slices.Grow(r.commit[:0], maxSize)
	if len(deflated) > zlibHeaderSize && r.peeker.start(deflated[zlibHeaderSize:]) {
		return r.peeker.inflate(r.commit[:0:maxSize], "committer "), nil
	}
	return r.data(h, r.commit)
}

func (r *entryReader) resetInflater() error {
	if _, err := r.buffer.Discard(zlibHeaderSize); err != nil {
		return err
	}
	if r.inflater == nil {
		r.inflater = flate.NewReader(r.buffer)
		return nil
	}
	return r.inflater.(flate.Resetter).Reset(r.buffer, nil)
}
