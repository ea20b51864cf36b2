package pack

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"github.com/perfprune/perfprune/internal/history"
)

type countingReader struct {
	data  []byte
	reads int
}

func (c *countingReader) ReadAt(p []byte, at int64) (int, error) {
	c.reads++
	return bytes.NewReader(c.data).ReadAt(p, at)
}

// encodeIndex puts object i at i+1 MiB, so that most offsets need 64 bits.
func encodeIndex(t *testing.T, hashes []history.Hash) *countingReader {
	var writer idxfile.Writer
	for i, hash := range hashes {
		writer.Add(plumbing.Hash(hash), uint64(i+1)<<20, 0)
	}
	check(t, writer.OnFooter(plumbing.ZeroHash))
	var file bytes.Buffer
	must(idxfile.NewEncoder(&file).Encode(must(writer.Index())(t)))(t)
	return &countingReader{data: file.Bytes()}
}

func TestIndexShrinksWhileOpen(t *testing.T) {
	file := encodeIndex(t, []history.Hash{{1}, {2}})
	x := must(openIndex(file, int64(len(file.data))))(t)
	file.data = nil
	if _, err := x.find(history.Hash{1}); err == nil || errors.Is(err, ErrMissing) {
		t.Errorf("got %v, want a failure", err)
	}
}

func TestLongWalkSparesTheIndex(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	hashes := make([]history.Hash, 12_000)
	for i := range hashes {
		must(random.Read(hashes[i][:]))(t)
	}
	file := encodeIndex(t, hashes)
	x := must(openIndex(file, int64(len(file.data))))(t)
	const commits = 2000 // as many as have 32-bit offsets
	for i, hash := range hashes {
		offset := must(x.find(hash))(t)
		if offset != int64(i+1)<<20 {
			t.Fatalf("object %d is at %d", i, offset)
		}
		x.noteCommit(offset)
		if i == commits && file.reads > commits/4 {
			t.Errorf("%d commits took %d reads", commits, file.reads)
		}
	}
}

// Names that share their first byte make one bucket as full as in an index of millions.
func TestIndexSearch(t *testing.T) {
	for name, c := range map[string]struct {
		sharedBytes int
		meanReads   float64
	}{"even": {1, 3.5}, "clustered": {6, 16}} {
		t.Run(name, func(t *testing.T) {
			random := rand.NewChaCha8([32]byte{})
			hashes := make([]history.Hash, 12_000)
			for i := range hashes {
				hashes[i][0] = 0xff
				must(random.Read(hashes[i][c.sharedBytes:]))(t)
			}
			file := encodeIndex(t, hashes)
			x := must(openIndex(file, int64(len(file.data))))(t)
			for i, hash := range hashes {
				if offset := must(x.find(hash))(t); offset != int64(i+1)<<20 {
					t.Fatalf("object %d is at %d", i, offset)
				}
			}
			if mean := float64(file.reads) / float64(len(hashes)); mean > c.meanReads {
				t.Errorf("a search takes %.1f reads", mean)
			}
			for _, hash := range hashes[:300] {
				digits := hash.String()[:2*c.sharedBytes+3]
				prefix, _ := ParsePrefix(digits)
				want := slices.DeleteFunc(slices.Clone(hashes), func(h history.Hash) bool {
					return CompareHashes(h, prefix.First) < 0 || CompareHashes(h, prefix.Last) > 0
				})
				slices.SortFunc(want, CompareHashes)
				if got := must(x.appendMatches(nil, prefix))(t); !slices.Equal(got, want) {
					t.Fatalf("%s: got %v, want %v", digits, got, want)
				}
				hash[19]++
				if _, err := x.find(hash); !errors.Is(err, ErrMissing) {
					t.Fatalf("%s: got %v", hash, err)
				}
			}
		})
	}
}
