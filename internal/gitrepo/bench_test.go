package gitrepo

import (
	"bytes"
	"flag"
	"testing"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	gitcache "github.com/go-git/go-git/v5/plumbing/cache"
	gitobject "github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/perfprune/perfprune/internal/history"
)

var realClone = flag.String("clone", "", "a full clone for the benchmarks and TestRealClone")

const windowCommits = 2000

func TestRealClone(t *testing.T) {
	if *realClone == "" {
		t.Skip("needs -clone")
	}
	r := open(t, *realClone)
	commits := must(walk(t, r))(t)
	sameCommits(t, *realClone, commits)
	sameOutlines(t, r, commits)
	blobs := sameChanges(t, r, *realClone, commits[:min(len(commits), 5000)])
	sameBlobs(t, r, *realClone, blobs[:min(len(blobs), 3000)])
}

// workload is a clone, with the newest commits on its first-parent line.
type workload struct {
	gitDir  string
	commits []*history.Commit
}

func newWorkload(b *testing.B) workload {
	dir := *realClone
	if dir == "" {
		dir = sample(b).Clone()
	}
	r := open(b, dir)
	w := workload{gitDir: r.refs.common}
	for next := []history.Hash{revParse(b, dir, "HEAD")}; len(next) > 0 && len(w.commits) < windowCommits; {
		c := must(r.Commit(b.Context(), next[0]))(b)
		w.commits, next = append(w.commits, c), c.Parents
	}
	return w
}

// race times a job from a cold start, with this package and with go-git's fastest setup.
func (w workload) race(b *testing.B, ours func(*testing.B, *Repo), theirs func(*testing.B, *filesystem.Storage)) {
	b.Run("ours", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			r := must(Open(w.gitDir))(b)
			ours(b, r)
			r.Close()
		}
	})
	b.Run("go-git", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			s := filesystem.NewStorageWithOptions(osfs.New(w.gitDir), gitcache.NewObjectLRUDefault(), filesystem.Options{KeepDescriptors: true})
			theirs(b, s)
			s.Close()
		}
	})
}

func BenchmarkFirstRead(b *testing.B) {
	w := newWorkload(b)
	hash := w.commits[0].Hash
	w.race(b,
		func(b *testing.B, r *Repo) { must(r.Commit(b.Context(), hash))(b) },
		func(b *testing.B, s *filesystem.Storage) { must(gitobject.GetCommit(s, plumbing.Hash(hash)))(b) })
}

func BenchmarkShortHash(b *testing.B) {
	w := newWorkload(b)
	hash := w.commits[0].Hash
	w.race(b,
		func(b *testing.B, r *Repo) { must(r.Find(b.Context(), []string{hash.Short()}))(b) },
		func(b *testing.B, s *filesystem.Storage) { must(s.HashesWithPrefix(hash[:5]))(b) })
}

func BenchmarkRef(b *testing.B) {
	w := newWorkload(b)
	const name = "refs/tags/absent"
	w.race(b,
		func(b *testing.B, r *Repo) { must(r.commitOfRef(b.Context(), name))(b) },
		func(_ *testing.B, s *filesystem.Storage) { _, _ = s.Reference(name) })
}

func BenchmarkParseCommit(b *testing.B) {
	w := newWorkload(b)
	r := open(b, w.gitDir)
	var encoded []*plumbing.MemoryObject
	var data [][]byte
	for _, c := range w.commits {
		o := &plumbing.MemoryObject{}
		o.SetType(plumbing.CommitObject)
		data = append(data, bytes.Clone(must(r.readCommit(b.Context(), c.Hash))(b)))
		must(o.Write(data[len(data)-1]))(b)
		o.Hash() // computed once, outside the measurement
		encoded = append(encoded, o)
	}
	b.Run("ours", func(b *testing.B) {
		for b.Loop() {
			for i, c := range w.commits {
				must(parseCommit(c.Hash, data[i]))(b)
			}
		}
	})
	b.Run("go-git", func(b *testing.B) {
		for b.Loop() {
			for _, o := range encoded {
				must(gitobject.DecodeCommit(nil, o))(b)
			}
		}
	})
}

func BenchmarkCommits(b *testing.B) {
	w := newWorkload(b)
	w.race(b, func(b *testing.B, r *Repo) {
		for _, c := range w.commits {
			must(r.Commit(b.Context(), c.Hash))(b)
		}
	}, func(b *testing.B, s *filesystem.Storage) {
		for _, c := range w.commits {
			must(gitobject.GetCommit(s, plumbing.Hash(c.Hash)))(b)
		}
	})
}

func BenchmarkChanges(b *testing.B) {
	w := newWorkload(b)
	w.race(b, func(b *testing.B, r *Repo) {
		for _, c := range w.commits[:len(w.commits)-1] {
			must(r.Changes(b.Context(), c))(b)
		}
	}, func(b *testing.B, s *filesystem.Storage) {
		for i, parent := range w.commits[1:] {
			before := must(gitobject.GetTree(s, plumbing.Hash(parent.Tree)))(b)
			after := must(gitobject.GetTree(s, plumbing.Hash(w.commits[i].Tree)))(b)
			must(gitobject.DiffTree(before, after))(b)
		}
	})
}
