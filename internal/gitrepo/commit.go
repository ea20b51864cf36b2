package gitrepo

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

// Commit returns a commit. One that a shallow clone lacks is history.ErrShallow; one that
// any other clone lacks is a failure.
func (r *Repo) Commit(ctx context.Context, hash history.Hash) (*history.Commit, error) {
	data, err := r.readCommit(ctx, hash)
	if err != nil {
		return nil, err
	}
	c, err := parseCommit(hash, data)
	if err != nil {
		return nil, pack.Damaged("commit "+hash.String(), err)
	}
	r.trees[hash] = c.Tree
	return c, nil
}

// treeOf returns a commit's root tree, from the cache if the commit has been read.
func (r *Repo) treeOf(ctx context.Context, commit history.Hash) (history.Hash, error) {
	if tree, known := r.trees[commit]; known {
		return tree, ctx.Err()
	}
	c, err := r.Commit(ctx, commit)
	if err != nil {
		return history.Hash{}, err
	}
	return c.Tree, nil
}

func (r *Repo) readCommit(ctx context.Context, hash history.Hash) ([]byte, error) {
	data, err := r.readAs(ctx, plumbing.CommitObject, hash)
	if errors.Is(err, pack.ErrMissing) && r.shallow {
		return nil, fmt.Errorf("commit %s is %w", hash.Short(), history.ErrShallow)
	}
	if err != nil {
		return nil, r.explain("commit", hash, err)
	}
	return data, nil
}

// readAs returns an object's data, and fails if the object is of another type.
func (r *Repo) readAs(ctx context.Context, kind plumbing.ObjectType, hash history.Hash) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	o, err := r.objects.read(hash)
	if err == nil && o.Type != kind {
		return nil, fmt.Errorf("object %s is a %s where a %s belongs; %s", hash, o.Type, kind, pack.RepairAdvice)
	}
	return o.Data, err
}

// parseCommit reads the fields that the rules use. The continuation lines of a signature or a
// merged tag start with a space, so they are never mistaken for a field.
func parseCommit(hash history.Hash, data []byte) (*history.Commit, error) {
	tree, parents, data, err := cutTreeAndParents(data)
	if err != nil {
		return nil, err
	}
	var line, committer, encoding []byte
	for {
		line, data, _ = bytes.Cut(data, []byte("\n"))
		if len(line) == 0 {
			break
		}
		if value, ok := bytes.CutPrefix(line, []byte("committer ")); ok && committer == nil {
			committer = value
		} else if value, ok := bytes.CutPrefix(line, []byte("encoding ")); ok {
			encoding = value
		}
	}
	return &history.Commit{
		Hash: hash, Tree: tree, Parents: parents,
		Time: dateOf(committer), CommitterEmail: emailOf(committer), Message: toUTF8(data, string(encoding)),
	}, nil
}

// cutTreeAndParents reads the first lines of a commit.
func cutTreeAndParents(data []byte) (tree history.Hash, parents []history.Hash, rest []byte, err error) {
	tree, data, ok := cutHashLine(data, "tree ")
	if !ok {
		return tree, nil, nil, errors.New("it names no tree")
	}
	for bytes.HasPrefix(data, []byte("parent ")) {
		var parent history.Hash
		parent, data, ok = cutHashLine(data, "parent ")
		if !ok {
			return tree, nil, nil, errors.New("a parent is not a hash")
		}
		parents = append(parents, parent)
	}
	return tree, parents, data, nil
}

// cutHashLine reads a line such as "tree HASH" at the start of data.
func cutHashLine(data []byte, key string) (hash history.Hash, rest []byte, ok bool) {
	end := len(key) + hex.EncodedLen(hashSize)
	if len(data) <= end || string(data[:len(key)]) != key || data[end] != '\n' {
		return hash, nil, false
	}
	_, err := hex.Decode(hash[:], data[len(key):end])
	return hash, data[end+1:], err == nil
}

// emailOf returns the address in an identity, which has the form "Name <email> seconds zone".
func emailOf(identity []byte) string {
	_, address, _ := bytes.Cut(identity, []byte("<"))
	address, _, _ = bytes.Cut(address, []byte(">"))
	return toUTF8(address, "")
}

// dateOf returns the date in an identity. As in git, a date that cannot be read is the start of 1970.
func dateOf(identity []byte) time.Time {
	const lastDate = 253402300799 // the end of 9999, which is as far as RFC 3339 goes
	date := bytes.TrimSpace(identity[bytes.LastIndexByte(identity, '>')+1:])
	date, _, _ = bytes.Cut(date, []byte(" "))
	seconds, _ := strconv.ParseUint(string(date), 10, 64)
	return time.Unix(int64(min(seconds, lastDate)), 0).UTC()
}

// iconvNames maps names of encodings that git accepts to those of the WHATWG Encoding Standard.
var iconvNames = map[string]string{
	"latin-1": "latin1", "eucjp": "euc-jp", "euckr": "euc-kr", "cp932": "shift_jis",
	"cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
}

// toUTF8 decodes text from the encoding that its commit names, and replaces whatever is still invalid.
func toUTF8(text []byte, encoding string) string {
	if encoding != "" {
		if known, ok := iconvNames[strings.ToLower(encoding)]; ok {
			encoding = known
		}
		if charset, err := htmlindex.Get(encoding); err == nil {
			if decoded, err := charset.NewDecoder().Bytes(text); err == nil {
				text = decoded
			}
		}
	}
	if utf8.Valid(text) { // much faster than ToValidUTF8
		return string(text)
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}
