package gitrepo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/klauspost/compress/zlib"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

// readLoose returns an object that has a file of its own, and checks its hash.
func readLoose(dir string, hash history.Hash) (o pack.Object, err error) {
	err = decodeLoose(dir, hash, func(kind plumbing.ObjectType, size uint64, content io.Reader) error {
		if size > pack.MaxObjectSize {
			return pack.ErrTooLarge
		}
		o = pack.Object{Type: kind, Data: make([]byte, size)}
		if _, err := io.ReadFull(content, o.Data); err != nil {
			return err
		}
		if o.Hash() != hash {
			return pack.ErrWrongHash
		}
		return nil
	})
	return o, err
}

// looseType returns the type of an object that has a file of its own.
func looseType(dir string, hash history.Hash) (result plumbing.ObjectType, err error) {
	err = decodeLoose(dir, hash, func(kind plumbing.ObjectType, _ uint64, _ io.Reader) error {
		result = kind
		return nil
	})
	return result, err
}

// decodeLoose opens a loose object, and passes its header and its content to use.
func decodeLoose(dir string, hash history.Hash, use func(kind plumbing.ObjectType, size uint64, content io.Reader) error) error {
	name := hash.String()
	file, err := os.Open(filepath.Join(dir, name[:2], name[2:]))
	if isAbsent(err) {
		return pack.ErrMissing
	}
	if err != nil {
		return err
	}
	defer file.Close()
	r := looseReaders.Get().(*looseReader)
	defer looseReaders.Put(r)
	kind, size, err := r.start(file)
	if err == nil {
		err = use(kind, size, &r.inflated)
	}
	if err != nil && !errors.Is(err, pack.ErrTooLarge) {
		return pack.Damaged(file.Name(), err)
	}
	return err
}

// looseReader holds the buffers for reading a loose object, which are larger than most objects.
// go-git's objfile is not used, as its inflater and its SHA-1 are several times slower.
type looseReader struct {
	deflated, inflated bufio.Reader
	inflater           io.ReadCloser
}

var looseReaders = sync.Pool{New: func() any { return new(looseReader) }}

// start reads a file's header: the type, a space, the size and a zero byte.
func (r *looseReader) start(file io.Reader) (kind plumbing.ObjectType, size uint64, err error) {
	r.deflated.Reset(file)
	if r.inflater == nil {
		r.inflater, err = zlib.NewReader(&r.deflated)
	} else {
		err = r.inflater.(zlib.Resetter).Reset(&r.deflated, nil)
	}
	if err != nil {
		r.inflater = nil
		return 0, 0, err
	}
	r.inflated.Reset(r.inflater)
	header, err := r.inflated.ReadSlice(0)
	if err != nil {
		return 0, 0, err
	}
	typeName, digits, _ := strings.Cut(string(header[:len(header)-1]), " ")
	kind, typeErr := plumbing.ParseObjectType(typeName)
	size, sizeErr := strconv.ParseUint(digits, 10, 64)
	if typeErr != nil || sizeErr != nil {
		return 0, 0, errors.New("its header is malformed")
	}
	return kind, size, nil
}

// listLoose returns, in order, the loose objects whose hash starts with the given byte.
func listLoose(dir string, first byte) ([]history.Hash, error) {
	folder := fmt.Sprintf("%02x", first)
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	var hashes []history.Hash
	for _, entry := range entries {
		if hash, ok := history.ParseHash(folder + entry.Name()); ok {
			hashes = append(hashes, hash)
		}
	}
	return hashes, ignoreAbsent(err)
}
