package pack

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

const (
	maxCodeLength = 15
	shortBits     = 8 // codes up to this length are decoded by table
	endOfBlock    = 256
	maxLiterals   = 286 // with the end of a block, and the lengths of matches
	maxDistances  = 30
	noSymbol      = maxLiterals // stands for bits that are no code
)

// peeker inflates the start of a deflate stream (RFC 1951). A general inflater first builds large
// lookup tables, which costs more than decoding the 200 or so bytes that an outline needs.
type peeker struct {
	input                        bitReader
	lengths, literals, distances huffmanCode
}

// start reads the header of a stream's first block, and builds its Huffman codes for literals and
// distances. It returns false if the header is invalid or the block does not use dynamic codes, which
// nearly every commit does. The caller must then use a general inflater.
func (p *peeker) start(deflated []byte) bool {
	const dynamicBlock = 2
	p.input = bitReader{data: deflated}
	in := &p.input
	kind, literals, distances, given := in.take(3)>>1, 257+in.take(5), 1+in.take(5), 4+in.take(4)
	if kind != dynamicBlock || literals > maxLiterals || distances > maxDistances {
		return false
	}
	var lengths [19]int
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:given] {
		lengths[symbol] = in.take(3)
	}
	for _, code := range []*huffmanCode{&p.lengths, &p.literals, &p.distances} {
		clear(code.counts[:])
	}
	for symbol, length := range lengths {
		p.lengths.add(symbol, length)
	}
	p.lengths.finish()
	for at, length, repeats := 0, 0, 0; at < literals+distances; at++ {
		if repeats > 0 {
			repeats--
		} else {
			switch symbol := p.lengths.decode(in); {
			case symbol <= maxCodeLength:
				length = symbol
			case symbol == 16:
				repeats = 2 + in.take(2)
			case symbol == 17:
				length, at = 0, at+2+in.take(3)
				continue
			case symbol == 18:
				length, at = 0, at+10+in.take(7)
				continue
			default:
				return false
			}
		}
		if at < literals {
			p.literals.add(at, length)
		} else {
			p.distances.add(at-literals, length)
		}
	}
	p.literals.finish()
	p.distances.finish()
	return in.isValid()
}

// inflate decodes the block that start opened into out, which must be empty. It stops at out's
// capacity, at the end of the input or the block, at invalid data, or soon after a whole line that
// starts with prefix. It reports no error, so the caller must check that it got what it needs.
func (p *peeker) inflate(out []byte, prefix string) []byte {
	in := &p.input
	for lineStart := 0; ; {
		out = p.appendLiterals(out)
		symbol := p.literals.decode(in)
		switch {
		case symbol == endOfBlock || symbol == noSymbol || !in.isValid() || len(out) == cap(out):
			return out
		case symbol < endOfBlock:
			out = append(out, byte(symbol))
			continue
		}
		length := 258
		if symbol < maxLiterals-1 {
			length = 3 + in.takeRanged(symbol-endOfBlock-1, 2)
		}
		distance := 1 + in.takeRanged(min(p.distances.decode(in), maxDistances), 1) // noSymbol is too far
		if distance > len(out) || !in.isValid() {
			return out
		}
		for range min(length, cap(out)-len(out)) {
			out = append(out, out[len(out)-distance])
		}
		for {
			n := bytes.IndexByte(out[lineStart:], '\n')
			if n < 0 {
				break
			}
			if n >= len(prefix) && string(out[lineStart:][:len(prefix)]) == prefix {
				return out
			}
			lineStart += n + 1
		}
	}
}

// appendLiterals is the fast path of inflate, for a run of literals with short codes.
func (p *peeker) appendLiterals(out []byte) []byte {
	const perPeek = 7
	in := &p.input
	for in.isValid() && len(out)+perPeek <= cap(out) {
		next, at := in.peek(), in.at
		for range perPeek {
			entry := p.literals.short[uint8(next)]
			if entry >= endOfBlock<<4 {
				in.at = at
				return out
			}
			out = append(out, byte(entry>>4))
			next >>= entry & 15
			at += uint(entry & 15)
		}
		in.at = at
	}
	return out
}

// huffmanCode is a canonical Huffman code: shorter codes come first, and those of one length are in
// the order of their symbols.
type huffmanCode struct {
	counts  [maxCodeLength + 1]int
	symbols [maxCodeLength + 1][maxLiterals]uint16 // by length
	// short maps the next bits of the input to symbol<<4 | length. A longer code has noSymbol.
	short [1 << shortBits]uint16
}

// add gives a symbol a code of that length, where 0 means that it is not used. Symbols must be added
// in ascending order.
func (c *huffmanCode) add(symbol, length int) {
	c.symbols[length][c.counts[length]] = uint16(symbol)
	c.counts[length]++
}

// finish fills the table of short codes. It doubles the table for each length, so that it writes
// each symbol only once.
func (c *huffmanCode) finish() {
	c.short[0] = noSymbol << 4
	code := uint8(0) // in the highest bits
	for length := 1; length <= shortBits; length++ {
		half := 1 << (length - 1)
		copy(c.short[half:], c.short[:half])
		for _, symbol := range c.symbols[length][:c.counts[length]] {
			c.short[bits.Reverse8(code)] = symbol<<4 | uint16(length)
			code += 1 << (shortBits - length)
		}
	}
}

// decode reads a symbol, or returns noSymbol.
func (c *huffmanCode) decode(in *bitReader) int {
	next := in.peek()
	if entry := c.short[uint8(next)]; entry < noSymbol<<4 {
		in.at += uint(entry & 15)
		return int(entry >> 4)
	}
	index := 0 // among the codes of a length
	for length := 1; length <= maxCodeLength; length++ {
		index = index<<1 | int(next&1)
		if index < c.counts[length] {
			in.at += uint(length)
			return int(c.symbols[length][index])
		}
		index -= c.counts[length]
		next >>= 1
	}
	return noSymbol
}

// bitReader reads bits, lowest first. It does not use the last few bytes of its data: there it reads
// zeros, and is no longer valid.
type bitReader struct {
	data []byte
	at   uint // in bits
}

func (r *bitReader) isValid() bool { return r.at/8+8 <= uint(len(r.data)) }

// peek returns at least the next 57 bits.
func (r *bitReader) peek() uint64 {
	if !r.isValid() {
		return 0
	}
	return binary.LittleEndian.Uint64(r.data[r.at/8:]) >> (r.at % 8)
}

func (r *bitReader) take(n int) int {
	value := r.peek() & (1<<n - 1)
	r.at += uint(n)
	return int(value)
}

// takeRanged returns the length or distance that a symbol and its extra bits stand for, counted from
// zero. The symbols come in groups of 1<<groupBits. Each group after the second has one more extra bit.
func (r *bitReader) takeRanged(symbol, groupBits int) int {
	group := 1 << groupBits
	if symbol < 2*group {
		return symbol
	}
	extra := symbol>>groupBits - 1
	return (group+symbol&(group-1))<<extra + r.take(extra)
}
