package gitrepo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/format/objfile"

	"github.com/perfprune/perfprune/internal/history"
)

// readLoose returns an object that has a file of its own, or only its kind if whole is false.
func readLoose(dir string, hash history.Hash, whole bool) (object, error) {
	name := hash.String()
	file, err := os.Open(filepath.Join(dir, name[:2], name[2:]))
	if isAbsent(err) {
		return object{}, errMissing
	}
	if err != nil {
		return object{}, err
	}
	defer file.Close()
	o, err := decodeLoose(file, hash, whole)
	if err != nil && !errors.Is(err, errTooLarge) {
		err = damaged(file.Name(), err)
	}
	return o, err
}

func decodeLoose(file io.Reader, hash history.Hash, whole bool) (object, error) {
	reader, err := objfile.NewReader(file)
	if err != nil {
		return object{}, err
	}
	defer reader.Close()
	kind, size, err := reader.Header()
	switch {
	case err != nil || !whole:
		return object{kind: kind}, err
	case size < 0:
		return object{}, objfile.ErrNegativeSize
	case size > maxObjectSize:
		return object{}, errTooLarge
	}
	o := object{kind, make([]byte, size)}
	if _, err := io.ReadFull(reader, o.data); err != nil {
		return object{}, err
	}
	if history.Hash(reader.Hash()) != hash {
		return object{}, errWrongHash
	}
	return o, nil
}

// listLoose returns the loose objects whose hash starts with a byte, in order.
func listLoose(dir string, first byte) ([]history.Hash, error) {
	folder := fmt.Sprintf("%02x", first)
	entries, err := os.ReadDir(filepath.Join(dir, folder))
	var hashes []history.Hash
	for _, entry := range entries {
		if hash, ok := history.ParseHash(folder + entry.Name()); ok {
			hashes = append(hashes, hash)
		}
	}
	return hashes, unlessAbsent(err)
}
