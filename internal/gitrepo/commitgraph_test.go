package gitrepo

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
)

// outlinesFromGraph checks the outlines of all commits, and counts those that the graph has.
func outlinesFromGraph(t *testing.T, dir string, commits []*history.Commit) (count int) {
	r := open(t, dir)
	sameOutlines(t, r, commits)
	for _, c := range commits {
		if _, ok := r.commitGraph.outline(c.Hash); ok {
			count++
		}
	}
	return count
}

func TestCommitGraph(t *testing.T) {
	t.Parallel()
	repo := sample(t)
	repo.Git("commit-graph", "write", "--reachable")
	repo.Commit("Newer than the file")
	commits := must(walk(t, open(t, repo.Dir)))(t)
	if got := outlinesFromGraph(t, repo.Dir, commits); got != len(commits)-1 {
		t.Errorf("the file served %d of %d commits", got, len(commits))
	}
	path := filepath.Join(repo.Dir, "objects", "info", "commit-graph")
	intact := must(os.ReadFile(path))(t)
	for at := 0; at < len(intact); at += len(intact) / 20 {
		flipped := bytes.Clone(intact)
		flipped[at] ^= 1
		for _, data := range [][]byte{flipped, intact[:at]} {
			overwrite(t, path, data)
			if outlinesFromGraph(t, repo.Dir, commits) > 0 {
				t.Fatalf("a file with damage at byte %d was used", at)
			}
		}
	}
}

func TestCommitGraphChain(t *testing.T) {
	t.Parallel()
	repo := sample(t)
	for range 3 {
		repo.Commit("Another")
		repo.Git("commit-graph", "write", "--reachable", "--split=no-merge")
	}
	commits := must(walk(t, open(t, repo.Dir)))(t)
	if got := outlinesFromGraph(t, repo.Dir, commits); got != len(commits) {
		t.Errorf("the chain served %d of %d commits", got, len(commits))
	}
	// Without the second file, the positions in the third would name the wrong parents.
	path := filepath.Join(repo.Dir, "objects", "info", "commit-graphs", "commit-graph-chain")
	names := bytes.Fields(must(os.ReadFile(path))(t))
	overwrite(t, path, bytes.Join([][]byte{names[0], names[2]}, []byte("\n")))
	if got := outlinesFromGraph(t, repo.Dir, commits); got != len(commits)-2 {
		t.Errorf("a broken chain served %d of %d commits", got, len(commits))
	}
}
