package pack

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/perfprune/perfprune/internal/history"
)

// Set is all the packs in some folders. git may repack them while they are read. A Set is not
// safe for concurrent use.
type Set struct {
	folders []string
	packs   []*pack         // the one that answered last comes first
	known   map[string]bool // the packs' paths, without an extension
	shared  *shared
}

// Open opens the packs in the folders. A folder need not exist.
func Open(folders []string) (*Set, error) {
	s := &Set{folders: folders, known: map[string]bool{}, shared: newShared()}
	if _, err := s.Refresh(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close closes all files.
func (s *Set) Close() {
	for _, p := range s.packs {
		p.close()
	}
	s.packs, s.folders = nil, nil
}

// Refresh opens the packs that have appeared since the last call, and reports whether there were any.
func (s *Set) Refresh() (added bool, err error) {
	const attempts = 5
	before := len(s.packs)
	for _, folder := range s.folders {
		// If a listed pack vanishes, a repack has replaced it, so list the folder again.
		for range attempts {
			err = s.openNewPacks(folder)
			if !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	return len(s.packs) > before, nil
}

// openNewPacks skips a pack with no index, which git is still writing. If a file vanishes, it opens
// the other packs before it returns that error.
func (s *Set) openNewPacks(folder string) (vanished error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		stem, isIndex := strings.CutSuffix(filepath.Join(folder, entry.Name()), ".idx")
		if !isIndex || s.known[stem] || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		p, err := openPack(stem, s.shared)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			vanished = err
		case err != nil:
			return err
		default:
			s.packs = append(s.packs, p)
			s.known[stem] = true
		}
	}
	return vanished
}

// each calls visit for one pack after another, until it returns true or an error. If a repack
// has replaced a pack, its answer is ignored, and the new packs are visited as well.
func (s *Set) each(visit func(*pack) (stop bool, err error)) error {
	for i := 0; i < len(s.packs); {
		p := s.packs[i]
		stop, err := visit(p)
		switch {
		case p.isReplaced():
			p.close()
			s.packs = slices.Delete(s.packs, i, i+1)
			delete(s.known, p.stem)
			if _, err := s.Refresh(); err != nil {
				return err
			}
		case stop || err != nil:
			return err
		default:
			i++
		}
	}
	return nil
}

// search calls read with the object's offset in each pack that has it, until a call succeeds, so an
// intact copy makes up for a damaged one. It moves that pack to the front for the next search. The
// error is ErrMissing if no pack has the object.
func search[T any](s *Set, hash history.Hash, read func(p *pack, offset int64) (T, error)) (result T, err error) {
	var holder *pack
	var damage error
	err = s.each(func(p *pack) (bool, error) {
		offset, err := p.find(hash)
		if err == nil {
			result, err = read(p, offset)
			err = p.objectError(hash, err)
		}
		if err == nil {
			holder = p
		} else if !errors.Is(err, ErrMissing) && !p.isReplaced() {
			damage = cmp.Or(damage, err)
		}
		return err == nil, nil
	})
	if holder == nil {
		var none T
		return none, cmp.Or(damage, err, ErrMissing)
	}
	copy(s.packs[1:], s.packs[:slices.Index(s.packs, holder)])
	s.packs[0] = holder
	return result, nil
}

// Read returns an object whose hash has been checked. It fails with ErrMissing or ErrTooLarge.
func (s *Set) Read(hash history.Hash) (Object, error) {
	return search(s, hash, func(p *pack, offset int64) (Object, error) { return p.checkedObjectAt(offset, hash) })
}

// Type returns an object's type without decoding it. It fails with ErrMissing.
func (s *Set) Type(hash history.Hash) (plumbing.ObjectType, error) {
	return search(s, hash, (*pack).typeAt)
}

// PeekCommit returns the first few hundred bytes of a commit, which are valid until the next read.
// It is cheaper than Read, but cannot check the hash. It returns nil on any failure.
func (s *Set) PeekCommit(hash history.Hash) []byte {
	start, _ := search(s, hash, (*pack).commitStartAt) // Read reports the failure, if the caller needs it
	return start
}

// AppendMatches appends to found[i] the hashes that have prefixes[i]. They are unsorted, and may
// repeat. It finishes one pack before the next, as there may be more than can be open at once.
func (s *Set) AppendMatches(ctx context.Context, found [][]history.Hash, prefixes []Prefix) error {
	return s.each(func(p *pack) (stop bool, err error) {
		for i, prefix := range prefixes {
			found[i], err = p.index.appendMatches(found[i], prefix)
			if err != nil || ctx.Err() != nil {
				break
			}
		}
		return false, cmp.Or(p.indexError(err), ctx.Err())
	})
}
