package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

var errPackedLine = errors.New("a line is not a hash and a name")

// packedRef returns the zero hash if packed-refs has no such ref.
func (s refStore) packedRef(name string) (found history.Hash, err error) {
	err = s.scanPacked(name, false, func(candidate string, hash history.Hash) bool {
		if candidate == name {
			found = hash
		}
		return candidate != name
	})
	return found, err
}

// scanPacked calls yield for the packed refs that start with prefix, until it returns false.
// With peel, an annotated tag comes with the hash of its target, if the file records that.
func (s refStore) scanPacked(prefix string, peel bool, yield func(name string, hash history.Hash) bool) error {
	file, err := os.Open(filepath.Join(s.common, "packed-refs"))
	if err != nil {
		return ignoreAbsent(err)
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	refs := newPackedRefs(file, size)
	refs.peel = peel
	if err := refs.scan(prefix, yield); err != nil {
		return pack.Damaged(file.Name(), err)
	}
	return nil
}

// packedRefs reads the packed-refs file, whose lines have a hash and a name. If the header says that
// they are sorted it uses binary search, since a mirror may have millions of refs.
type packedRefs struct {
	file  io.ReaderAt
	size  int64
	lines *bufio.Reader
	peel  bool
}

func newPackedRefs(file io.ReaderAt, size int64) packedRefs {
	return packedRefs{file: file, size: size, lines: bufio.NewReader(nil)}
}

// scan yields each ref that starts with prefix. If the file says that it is sorted, a binary search
// finds the first.
func (p packedRefs) scan(prefix string, yield func(string, history.Hash) bool) error {
	p.moveTo(0)
	header, _ := p.lines.ReadString('\n') // the next read reports any failure
	sorted := strings.HasPrefix(header, "# pack-refs with:") && strings.Contains(header, " sorted ")
	var low, high int64 // the first match is on a line that starts after low
	if sorted {
		high = p.size
	}
	for high-low > int64(p.lines.Size()) {
		middle := low + (high-low)/2
		p.moveTo(middle)
		name, _, err := p.next()
		switch {
		case err != nil:
			return err
		case name != "" && name < prefix:
			low = middle
		default:
			high = middle
		}
	}
	p.moveTo(low)
	for {
		name, hash, err := p.next()
		switch {
		case err != nil || name == "":
			return err
		case strings.HasPrefix(name, prefix):
			if !yield(name, hash) {
				return nil
			}
		case sorted && name > prefix:
			return nil
		}
	}
}

// moveTo goes to the start of the file, or else to the first line that starts after offset.
func (p packedRefs) moveTo(offset int64) {
	p.lines.Reset(io.NewSectionReader(p.file, offset, p.size-offset))
	if offset > 0 {
		_, _ = p.lines.ReadBytes('\n') // the next read reports any failure
	}
}

// next returns the next ref, or "" at the end. It skips the header and peeled tags.
func (p packedRefs) next() (string, history.Hash, error) {
	for {
		line, err := p.lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && len(line) == 0:
			return "", history.Hash{}, nil
		case errors.Is(err, io.EOF):
			return "", history.Hash{}, errors.New("its last line is cut short")
		case err != nil:
			return "", history.Hash{}, err
		case line[0] == '#' || line[0] == '^':
			continue
		}
		digits, name, _ := strings.Cut(string(bytes.TrimRight(line, "\r\n")), " ")
		hash, ok := history.ParseHash(digits)
		if !ok || name == "" {
			return "", history.Hash{}, errPackedLine
		}
		return name, cmp.Or(p.peeled(), hash), nil
	}
}

// peeled returns the hash on a "^" line that comes next, if it is wanted, or else the zero hash.
func (p packedRefs) peeled() (hash history.Hash) {
	if p.peel {
		line, _ := p.lines.Peek(len("^\n") + 2*hashSize) // the next read reports any failure
		if target, _, ok := cutHashLine(line, "^"); ok {
			hash = target
		}
	}
	return hash
}
