package ingest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
)

// errChanged means that a file was written to, or replaced, after it had been read.
var errChanged = errors.New("the file was changed while perfprune ran")

// Watch notes the contents of an input that is a file, and returns a check that fails with
// errChanged if the file at its path has other contents by then. For any other input the check
// always passes. Watch leaves the position at the end; use FromStart to read the input.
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
			return fmt.Errorf("%w, and is left as it is; run the command again", errChanged)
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
