// Package pack reads objects from git's pack files. It searches each index in place, so the cost
// of a read does not depend on the size of the repository, and it checks each object against its
// hash. The formats are described in git's gitformat-pack(5).
//
// Of this project's packages it imports only history, for hashes.
package pack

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
	hashSize = len(history.Hash{})
	// MaxObjectSize is the size of the largest object that is read.
	MaxObjectSize = 64 << 20
	// RepairAdvice ends every message about a damaged repository.
	RepairAdvice = "check the clone with `git fsck`, clone again, or use --source github"
)

// The text of the first two errors continues a sentence such as "commit 1a2b3c".
var (
	ErrMissing   = errors.New("is missing")
	ErrTooLarge  = errors.New("is larger than 64 MiB")
	ErrWrongHash = errors.New("its contents do not match its hash")
)

// Damaged returns the error for a corrupt file or object. It does not wrap the cause, so that a
// caller cannot mistake a missing delta base for a missing object.
func Damaged(what string, cause error) error {
	return fmt.Errorf("%s is damaged: %s; %s", what, cause.Error(), RepairAdvice)
}

// Object is a decoded git object. Data is shared with a cache, and must not be changed. The Data
// of a commit is valid only until the next read.
type Object struct {
	Type plumbing.ObjectType
	Data []byte
}

// Hash computes the object's hash.
func (o Object) Hash() history.Hash { return history.HashObject(o.Type.String(), o.Data) }

// Prefix is the range of hashes that start with the same hex digits. It includes both ends.
type Prefix struct{ First, Last history.Hash }

// ParsePrefix reads 4 to 40 hex digits, in either case.
func ParsePrefix(digits string) (p Prefix, ok bool) {
	padding := hex.EncodedLen(hashSize) - len(digits)
	if len(digits) < 4 || padding < 0 {
		return Prefix{}, false
	}
	p.First, ok = history.ParseHash(digits + strings.Repeat("0", padding))
	p.Last, _ = history.ParseHash(digits + strings.Repeat("f", padding))
	return p, ok
}

// IsWhole reports whether the prefix has all 40 digits.
func (p Prefix) IsWhole() bool { return p.First == p.Last }

// CompareHashes orders hashes as an index does.
func CompareHashes(a, b history.Hash) int { return bytes.Compare(a[:], b[:]) }
