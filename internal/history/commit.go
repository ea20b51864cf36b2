// Package history is the model of a repository that the rules work on: commits, the Source
// that supplies them, and a Graph that answers questions of ancestry while reading as few commits
// as it can. It also reads pull request numbers from commit messages. It may import only usage.
package history

import (
	"crypto/sha1"
	"encoding/hex"
	"strconv"
	"strings"
	"time"
)

// Hash names a git object. The zero Hash means none.
type Hash [20]byte

// ParseHash reads 40 hex digits, in either case.
func ParseHash(s string) (h Hash, ok bool) {
	if len(s) != hex.EncodedLen(len(h)) {
		return Hash{}, false
	}
	if _, err := hex.Decode(h[:], []byte(s)); err != nil {
		return Hash{}, false
	}
	return h, true
}

// LooksLikeHash reports whether s is 7 to 40 hex digits, in either case: a hash, whole or short.
func LooksLikeHash(s string) bool {
	if len(s) < 7 || len(s) > 40 {
		return false
	}
	for _, c := range []byte(s) {
		if c-'0' > 9 && (c|0x20)-'a' > 5 {
			return false
		}
	}
	return true
}

// HashObject returns the hash of a git object of a kind such as "blob". Plain SHA-1 is enough to
// detect corruption, and is much faster than go-git's collision-detecting SHA-1.
func HashObject(kind string, content []byte) (h Hash) {
	header := append(make([]byte, 0, 32), kind...)
	header = strconv.AppendInt(append(header, ' '), int64(len(content)), 10)
	digest := sha1.New()
	digest.Write(append(header, 0))
	digest.Write(content)
	digest.Sum(h[:0])
	return h
}

// String returns all 40 digits.
func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// Short returns the ten digits that reports show.
func (h Hash) Short() string { return hex.EncodeToString(h[:5]) }

// IsZero reports whether h means none.
func (h Hash) IsZero() bool { return h == Hash{} }

// Commit is the part of a git commit that the rules need. It is never changed once a Source has returned it.
type Commit struct {
	Hash           Hash
	Tree           Hash
	Parents        []Hash    // as the object records them, also at a shallow clone's boundary
	Time           time.Time // the committer date, in UTC
	CommitterEmail string
	Message        string // in UTF-8
}

// IsMerge reports whether c has several parents.
func (c *Commit) IsMerge() bool { return len(c.Parents) > 1 }

// Subject returns the message's first paragraph on one line, as git's %s does.
func (c *Commit) Subject() string {
	var subject string
	for line := range strings.Lines(c.Message) {
		line = strings.TrimSpace(line)
		switch {
		case subject == "":
			subject = line
		case line == "":
			return subject
		default:
			subject += " " + line
		}
	}
	return subject
}

// File is a tree entry. The zero File means that the path does not exist.
type File struct {
	Mode uint32 // git's: 0o100644, 0o100755, 0o120000, 0o160000 or 0o40000
	Hash Hash
}

// Exists reports whether there is anything at the path.
func (f File) Exists() bool { return f.Mode != 0 }

// IsRegular reports whether f is an ordinary file: no link, submodule or folder.
func (f File) IsRegular() bool { return f.Mode&0o170000 == 0o100000 }

// Change is what a commit does to one path, which is never a folder. A rename is two changes.
type Change struct {
	Path     string
	Old, New File
}
