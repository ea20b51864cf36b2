package ingest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
)

// Watch takes a checksum of the input, and returns a check that fails if the file at its path has
// other contents by then. For an input that is not a regular file, the check always passes. Watch
// reads the input to its end, so use FromStart to read it afterwards.
func (in *Input) Watch() (check func() error, err error) {
	if in.Path == "" {
		return func() error { return nil }, nil
	}
	content, err := in.FromStart()
	if err != nil {
		return nil, err
	}
	before, err := digest(content)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", in.Name, err)
	}
	return func() error {
		f, err := os.Open(in.Path)
		if err != nil {
			return err
		}
		defer f.Close()
		now, err := digest(f)
		if err == nil && now != before {
			return errors.New("the file was changed while perfprune ran, and is left as it is; run the command again")
		}
		return err
	}, nil
}

func digest(r io.Reader) (sum [sha256.Size]byte, err error) {
	hash := sha256.New()
	_, err = io.Copy(hash, r)
	hash.Sum(sum[:0])
	return sum, err
}
