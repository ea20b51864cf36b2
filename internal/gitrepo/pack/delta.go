package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"
)

var errBadDelta = errors.New("its delta is malformed")

// rope is a version of an object, held as slices of its base and of the deltas that lead to it.
// Applying a delta to a rope copies no contents, so a large file at the end of a chain of 50
// deltas is built once and not 50 times. A small or heavily edited version is flat: it has one
// part, which is a copy.
type rope struct {
	parts  [][]byte
	ends   []int // the offset at which each part ends
	pinned int   // the size of the deltas that the parts keep in memory
}

func newRope(data []byte) rope { return rope{parts: [][]byte{data}, ends: []int{len(data)}} }

func (r rope) isFlat() bool { return r.pinned == 0 }

func (r rope) bytes() []byte {
	if r.isFlat() {
		return r.parts[0]
	}
	return bytes.Join(r.parts, nil)
}

// apply returns the version that a delta makes of r.
func (r rope) apply(delta []byte) (rope, error) {
	baseSize, n := binary.Uvarint(delta)
	size, m := binary.Uvarint(delta[max(n, 0):])
	switch {
	case n <= 0 || m <= 0 || baseSize != uint64(r.ends[len(r.ends)-1]):
		return rope{}, errBadDelta
	case size > MaxObjectSize:
		return rope{}, ErrTooLarge
	}
	instructions := delta[n+m:]
	if pinned := r.pinned + len(delta); size >= largeObject && pinned < int(size)/8 {
		result := rope{pinned: pinned}
		maxParts := int(size) / 256 // beyond this, copying the bytes is cheaper
		err := r.run(instructions, int(size), func(part []byte) {
			if len(result.parts) < maxParts {
				result.add(part)
			}
		})
		if err != nil || len(result.parts) < maxParts {
			return result, err
		}
	}
	data := make([]byte, 0, size)
	err := r.run(instructions, int(size), func(part []byte) { data = append(data, part...) })
	return newRope(data), err
}

// add appends a part that is not empty. git copies at most 64 KiB with one instruction, so a part
// often continues the one before it in memory, and the two are then joined.
func (r *rope) add(part []byte) {
	last := len(r.parts) - 1
	if last < 0 {
		*r = rope{[][]byte{part}, []int{len(part)}, r.pinned}
		return
	}
	previous := r.parts[last]
	if rest := previous[len(previous):cap(previous)]; len(rest) >= len(part) && &rest[0] == &part[0] {
		r.parts[last] = previous[:len(previous)+len(part)]
		r.ends[last] += len(part)
		return
	}
	r.parts = append(r.parts, part)
	r.ends = append(r.ends, r.ends[last]+len(part))
}

// run decodes a delta's instructions, and emits the size bytes of the result in order.
func (r rope) run(instructions []byte, size int, emit func(part []byte)) error {
	for len(instructions) > 0 {
		op, rest := instructions[0], instructions[1:]
		if op < 0x80 { // insert the next op bytes
			if op == 0 || int(op) > min(len(rest), size) {
				return errBadDelta
			}
			emit(rest[:op])
			instructions, size = rest[op:], size-int(op)
			continue
		}
		// Copy from the base. Each low bit of op says whether a byte of the operands is present:
		// four of the offset, then three of the length.
		var operands int64
		for bit := range 7 {
			if op&(1<<bit) == 0 {
				continue
			}
			if len(rest) == 0 {
				return errBadDelta
			}
			operands |= int64(rest[0]) << (8 * bit)
			rest = rest[1:]
		}
		offset, length := operands&0xffffffff, operands>>32
		if length == 0 {
			length = 0x10000
		}
		if length > int64(size) || offset+length > int64(r.ends[len(r.ends)-1]) {
			return errBadDelta
		}
		r.emitRange(int(offset), int(offset+length), emit)
		instructions, size = rest, size-int(length)
	}
	if size != 0 {
		return errBadDelta
	}
	return nil
}

// emitRange emits the bytes of r from start up to end, as slices of its parts.
func (r rope) emitRange(start, end int, emit func(part []byte)) {
	for i := sort.SearchInts(r.ends, start+1); start < end; i++ {
		partStart := r.ends[i] - len(r.parts[i])
		emit(r.parts[i][start-partStart : min(end, r.ends[i])-partStart])
		start = r.ends[i]
	}
}
