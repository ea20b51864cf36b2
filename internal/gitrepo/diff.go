package gitrepo

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/perfprune/perfprune/internal/history"
)

// maxDiffBytes limits the memory for one commit's changes. A few nested trees that each list the
// next many times can expand to billions of paths.
const maxDiffBytes = 256 << 20

// Changes compares c with its first parent, or with nothing.
func (r *Repo) Changes(ctx context.Context, c *history.Commit) ([]history.Change, error) {
	var before history.Hash
	if len(c.Parents) > 0 {
		var err error
		before, err = r.treeOf(ctx, c.Parents[0])
		if err != nil {
			return nil, err
		}
	}
	return r.diffTrees(ctx, before, c.Tree)
}

// Diff implements history.Source.
func (r *Repo) Diff(ctx context.Context, from, to *history.Commit) ([]history.Change, error) {
	return r.diffTrees(ctx, from.Tree, to.Tree)
}

func (r *Repo) diffTrees(ctx context.Context, before, after history.Hash) ([]history.Change, error) {
	d := treeDiff{repo: r}
	if err := d.compareTrees(ctx, before, after); err != nil {
		return nil, err
	}
	return d.changes, nil
}

// treeDiff walks two trees side by side, and skips the subtrees that are equal.
type treeDiff struct {
	repo    *Repo
	path    []byte
	changes []history.Change
	bytes   int
}

// compareTrees walks two trees side by side in git's order, and passes each pair of entries to
// compareEntries.
func (d *treeDiff) compareTrees(ctx context.Context, oldTree, newTree history.Hash) error {
	if oldTree == newTree {
		return ctx.Err()
	}
	before, err := d.repo.openTree(ctx, oldTree)
	if err != nil {
		return err
	}
	after, err := d.repo.openTree(ctx, newTree)
	for err == nil && (!before.done() || !after.done()) {
		switch order := treeOrder(&before, &after); {
		case order < 0:
			err = cmp.Or(d.compareEntries(ctx, before.name, before.file, history.File{}), before.next())
		case order > 0:
			err = cmp.Or(d.compareEntries(ctx, after.name, history.File{}, after.file), after.next())
		default:
			err = cmp.Or(d.compareEntries(ctx, after.name, before.file, after.file), before.next(), after.next())
		}
	}
	return err
}

// compareEntries records the change to one name. It never gets a folder on one side and a file on
// the other, because treeOrder sorts those as different names.
func (d *treeDiff) compareEntries(ctx context.Context, name []byte, before, after history.File) (err error) {
	if before == after {
		return nil
	}
	const changeSize = 64
	folder := len(d.path)
	d.path = append(d.path, name...)
	d.bytes += changeSize + len(d.path)
	switch {
	case d.bytes > maxDiffBytes:
		err = fmt.Errorf("%w: the commit changes too many paths", history.ErrNoContent)
	case before.Mode == modeFolder || after.Mode == modeFolder:
		d.path = append(d.path, '/')
		err = d.compareTrees(ctx, before.Hash, after.Hash)
	default:
		d.changes = append(d.changes, history.Change{Path: string(d.path), Old: before, New: after})
	}
	d.path = d.path[:folder]
	return err
}

// treeOrder compares the entries under two cursors as git sorts them, with a slash after a
// folder's name. That is also the byte order of whole paths.
func treeOrder(a, b *treeCursor) int {
	switch {
	case a.done():
		return 1
	case b.done():
		return -1
	}
	shared := min(len(a.name), len(b.name))
	if order := bytes.Compare(a.name[:shared], b.name[:shared]); order != 0 {
		return order
	}
	return cmp.Compare(a.sortByte(shared), b.sortByte(shared))
}

func (c *treeCursor) sortByte(i int) byte {
	switch {
	case i < len(c.name):
		return c.name[i]
	case c.file.Mode == modeFolder:
		return '/'
	}
	return 0
}
