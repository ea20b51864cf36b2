package gitrepo

import (
	"fmt"
	"io"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

// countIndexReads counts the reads of the index of a repository's only pack.
func countIndexReads(t *testing.T, r *Repo) *countingReader {
	x := r.objects.packs[0].index
	counter := &countingReader{data: must(io.ReadAll(io.NewSectionReader(x.file, 0, x.size)))(t)}
	x.file = counter
	return counter
}

func TestWalkSparesTheIndex(t *testing.T) {
	const length = 100
	repo := testkit.NewRepo(t)
	for i := range length {
		repo.Commit(fmt.Sprint("Change ", i), testkit.Empty())
	}
	repo.Git("repack", "-adq", "--window=0")
	r := open(t, repo.Dir)
	index := countIndexReads(t, r)
	commits := must(walk(t, r))(t)
	if len(commits) != length || index.reads > length/5 {
		t.Errorf("%d commits took %d reads of the index", len(commits), index.reads)
	}
	sameCommits(t, repo.Dir, commits)
}

// Another branch's commit, packed in the middle of main's, is where the trail expects a parent.
func TestWrongGuessFallsBackOnTheIndex(t *testing.T) {
	repo := testkit.NewRepo(t)
	for i := range 12 {
		repo.Commit(fmt.Sprint("Change ", i))
		if i == 5 {
			repo.Branch("side", repo.Tip())
			repo.Commit("Never merged")
			repo.Switch("main")
		}
	}
	repo.Git("repack", "-adq", "--window=0")
	agreeWithGit(t, open(t, repo.Dir), repo.Dir)
}
