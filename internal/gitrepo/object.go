package gitrepo

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

const (
	hashSize      = len(history.Hash{})
	maxObjectSize = 64 << 20
	repairAdvice  = "check the clone with `git fsck`, clone again, or use --source github"
)

var (
	errMissing   = errors.New("is missing")
	errTooLarge  = errors.New("is larger than 64 MiB")
	errWrongHash = errors.New("its contents do not match its hash")
)

// damaged describes a file or an object that cannot be believed. The cause is not wrapped: an
// io.EOF or a missing base inside it must not pass for an answer.
func damaged(what string, cause error) error {
	return fmt.Errorf("%s is damaged: %s; %s", what, cause.Error(), repairAdvice)
}

// object is a decoded object. Its data is shared with caches, and must not be changed.
// A commit's holds only until the next read.
type object struct {
	kind plumbing.ObjectType
	data []byte
}

func (o object) hash() history.Hash { return history.HashObject(o.kind.String(), o.data) }

// span is the hashes that start with some digits.
type span struct{ first, last history.Hash }

// parseSpan reads 4 to 40 hex digits, in either case.
func parseSpan(digits string) (s span, ok bool) {
	padding := hex.EncodedLen(hashSize) - len(digits)
	if len(digits) < 4 || padding < 0 {
		return span{}, false
	}
	s.first, ok = history.ParseHash(digits + strings.Repeat("0", padding))
	s.last, _ = history.ParseHash(digits + strings.Repeat("f", padding))
	return s, ok
}

func compareHashes(a, b history.Hash) int { return bytes.Compare(a[:], b[:]) }

// isUnavailable tells an object that cannot be had from one that is damaged.
func isUnavailable(err error) bool {
	return errors.Is(err, errMissing) || errors.Is(err, errTooLarge)
}
