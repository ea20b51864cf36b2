package pack

import (
	"encoding/binary"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

const (
	// missCost is how many bytes of an index can be scanned in the time of one search on disk.
	missCost = 16 << 10
	// maxCommitRows limits a commitRows to 24 MB.
	maxCommitRows = 1 << 20
)

// commitRows speeds up a long walk through history by keeping part of an index in memory. git puts
// commits at the start of a pack, newest first, so it holds the rows whose offset is below a limit.
// The limit grows fourfold as the walk goes on.
type commitRows struct {
	rows   []indexRow // in order of hash
	fanout []uint32   // fanout[k] is the number of rows whose first two bytes are below k
	limit  int64
	misses int64 // commits read beyond the limit since it was set
}

type indexRow struct {
	hash   history.Hash
	offset uint32
}

func (c *commitRows) find(hash history.Hash) (offset int64, found bool) {
	if len(c.rows) == 0 {
		return 0, false
	}
	key := int(binary.BigEndian.Uint16(hash[:]))
	for _, row := range c.rows[c.fanout[key]:c.fanout[key+1]] {
		if row.hash == hash {
			return int64(row.offset), true
		}
	}
	return 0, false
}

// noteCommit records that a walk has read a commit at an offset. It loads more rows once the
// searches on disk have cost as much as a scan of the index.
func (x *index) noteCommit(offset int64) {
	if offset < x.commits.limit || x.commits.limit == largeOffset || x.version1 || x.loaded != nil {
		return
	}
	x.commits.misses++
	if x.commits.misses*missCost < x.size {
		return
	}
	x.commits.misses, x.commits.limit = 0, min(4*offset, largeOffset)
	if rows, ok := x.rowsBelow(x.commits.limit); ok {
		x.commits.rows, x.commits.fanout = rows, fanoutOf(rows)
	}
}

// rowsBelow scans a version 2 index. It fails if there are too many rows or the file cannot be read.
func (x *index) rowsBelow(limit int64) (rows []indexRow, ok bool) {
	const batch = 4096
	names, offsets := make([]byte, batch*hashSize), make([]byte, batch*4)
	for start := int64(0); start < x.count(); start += batch {
		n := int(min(batch, x.count()-start))
		_, namesErr := x.file.ReadAt(names[:n*hashSize], x.names+start*x.stride)
		_, offsetsErr := x.file.ReadAt(offsets[:n*4], x.offsetTable()+start*4)
		if namesErr != nil || offsetsErr != nil || len(rows) > maxCommitRows {
			return nil, false
		}
		for i := range n {
			if offset := binary.BigEndian.Uint32(offsets[4*i:]); int64(offset) < limit {
				rows = append(rows, indexRow{history.Hash(names[i*hashSize:]), offset})
			}
		}
		if start == 0 { // hashes are random, so the first batch predicts the total
			rows = slices.Grow(rows, int(min(maxCommitRows, int64(len(rows))*x.count()/batch*9/8)))
		}
	}
	return rows, true
}

func fanoutOf(rows []indexRow) []uint32 {
	fanout := make([]uint32, 1<<16+1)
	for _, row := range rows {
		fanout[1+int(binary.BigEndian.Uint16(row.hash[:]))]++
	}
	for key := range 1 << 16 {
		fanout[key+1] += fanout[key]
	}
	return fanout
}
