package gitrepo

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
	commit   []byte // room for one commit after another
}

func newEntryReader() *entryReader { return &entryReader{buffer: bufio.NewReaderSize(nil, 2048)} }

// packCursor reads on from an offset. It keeps the block that it read last, since the next entry
// is often the same one or its neighbour.
type packCursor struct {
	pack       *io.SectionReader
	at         int64
	start, end int64 // of block, in the pack
	block      [4096]byte
}

func (c *packCursor) moveTo(pack *io.SectionReader, offset int64) {
	if pack != c.pack {
		c.pack, c.start, c.end = pack, 0, 0
	}
	c.at = offset
}

func (c *packCursor) Read(p []byte) (int, error) {
	if c.at < c.start || c.at >= c.end {
		n, err := c.pack.ReadAt(c.block[:], c.at)
		if c.start, c.end = c.at, c.at+int64(n); n == 0 {
			return 0, err
		}
	}
	n := copy(p, c.block[c.at-c.start:c.end-c.start])
	c.at += int64(n)
	return n, nil
}

type entryHeader struct {
	kind       plumbing.ObjectType
	size       uint64 // of the entry's data once inflated
	baseOffset int64  // of an OFSDeltaObject
	baseHash   history.Hash
}

func (r *entryReader) header(pack *io.SectionReader, offset int64) (h entryHeader, err error) {
	const packHeaderSize = 12
	if offset < packHeaderSize || offset >= pack.Size() {
		return h, errors.New("it lies outside the pack")
	}
	r.cursor.moveTo(pack, offset)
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

// What zlib puts around deflated data.
const zlibHeaderSize, zlibChecksumSize = 2, 4

// end returns where the entry whose data was read last most likely ends.
func (r *entryReader) end() int64 { return r.cursor.at - int64(r.buffer.Buffered()) + zlibChecksumSize }

// data inflates what follows the header that was read last. It leaves zlib's checksum alone,
// since the object's hash is checked. The data goes into room, if it fits.
func (r *entryReader) data(h entryHeader, room []byte) (data []byte, err error) {
	if h.size > maxObjectSize {
		return nil, errTooLarge
	}
	if _, err := r.buffer.Discard(zlibHeaderSize); err != nil {
		return nil, err
	}
	if r.inflater == nil {
		r.inflater = flate.NewReader(r.buffer)
	} else if err := r.inflater.(flate.Resetter).Reset(r.buffer, nil); err != nil {
		return nil, err
	}
	data = slices.Grow(room[:0], int(h.size))[:h.size]
	if _, err := io.ReadFull(r.inflater, data); err != nil {
		return nil, err
	}
	return data, nil
}
