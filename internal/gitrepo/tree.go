package gitrepo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/gitrepo/pack"
	"github.com/perfprune/perfprune/internal/history"
)

const (
	modeType      = 0o170000
	modeFolder    = 0o040000
	modeRegular   = 0o100000
	modeLink      = 0o120000
	modeSubmodule = 0o160000
)

// git treats these two objects as present even if a repository does not store them.
var (
	emptyTree = pack.Object{Type: plumbing.TreeObject}.Hash()
	emptyBlob = pack.Object{Type: plumbing.BlobObject}.Hash()
)

// Blob returns a file's contents. One that is missing or over 64 MiB is history.ErrNoContent.
func (r *Repo) Blob(ctx context.Context, hash history.Hash) ([]byte, error) {
	if hash == emptyBlob {
		return []byte{}, ctx.Err()
	}
	return r.readContent(ctx, plumbing.BlobObject, hash)
}

// Files returns the tree entry at each path.
func (r *Repo) Files(ctx context.Context, fileRefs []history.FileRef) ([]history.File, error) {
	files := make([]history.File, len(fileRefs))
	for i, fileRef := range fileRefs {
		root, err := r.treeOf(ctx, fileRef.Commit)
		if err != nil {
			return nil, err
		}
		files[i], err = r.fileAt(ctx, root, fileRef.Path)
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// fileAt returns the entry at a path under the tree root, or the zero File if there is none.
func (r *Repo) fileAt(ctx context.Context, root history.Hash, path string) (history.File, error) {
	file := history.File{Mode: modeFolder, Hash: root}
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '/' }) {
		if file.Mode != modeFolder {
			return history.File{}, nil
		}
		entries, err := r.openTree(ctx, file.Hash)
		for err == nil && !entries.done() && string(entries.name) != name {
			err = entries.next()
		}
		if err != nil {
			return history.File{}, err
		}
		file = entries.file
	}
	return file, nil
}

// readContent reads a tree or a blob. If it is missing or too large, the error wraps
// history.ErrNoContent.
func (r *Repo) readContent(ctx context.Context, kind plumbing.ObjectType, hash history.Hash) ([]byte, error) {
	data, err := r.readAs(ctx, kind, hash)
	if isUnavailable(err) {
		return nil, fmt.Errorf("%w: %s %s %w", history.ErrNoContent, kind, hash.Short(), err)
	}
	return data, err
}

// treeCursor steps through a tree's entries without copying them.
type treeCursor struct {
	tree history.Hash
	rest []byte
	name []byte
	file history.File // zero after the last entry
}

// openTree returns a cursor on the first entry. The zero hash stands for an empty tree.
func (r *Repo) openTree(ctx context.Context, hash history.Hash) (c treeCursor, err error) {
	if hash.IsZero() || hash == emptyTree {
		return c, nil
	}
	c.tree = hash
	c.rest, err = r.readContent(ctx, plumbing.TreeObject, hash)
	if err == nil {
		err = c.next()
	}
	return c, err
}

func (c *treeCursor) done() bool { return !c.file.Exists() }

// next reads an entry: an octal mode, a space, a name, a zero byte and a hash.
func (c *treeCursor) next() error {
	if len(c.rest) == 0 {
		c.name, c.file = nil, history.File{}
		return nil
	}
	var mode uint32
	space, end := 0, bytes.IndexByte(c.rest, 0)
	for ; space < end && c.rest[space]-'0' < 8; space++ {
		mode = mode<<3 | uint32(c.rest[space]-'0')
	}
	if space == 0 || space+1 >= end || c.rest[space] != ' ' || len(c.rest) <= end+hashSize {
		return pack.Damaged("tree "+c.tree.String(), errors.New("an entry is malformed"))
	}
	c.name = c.rest[space+1 : end]
	c.file = history.File{Mode: canonicalMode(mode), Hash: history.Hash(c.rest[end+1:])}
	c.rest = c.rest[end+1+hashSize:]
	return nil
}

// canonicalMode normalises a mode as git does. Early versions of git recorded more permission bits.
func canonicalMode(mode uint32) uint32 {
	switch kind := mode & modeType; {
	case kind == modeRegular && mode&0o100 != 0:
		return modeRegular | 0o755
	case kind == modeRegular:
		return modeRegular | 0o644
	case kind == modeFolder || kind == modeLink:
		return kind
	}
	return modeSubmodule
}
