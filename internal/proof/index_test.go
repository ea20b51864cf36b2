package proof_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/proof"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
)

type blobCounter struct {
	history.Source
	reads int
}

func (c *blobCounter) Blob(ctx context.Context, hash history.Hash) ([]byte, error) {
	c.reads++
	return c.Source.Blob(ctx, hash)
}

// The commits of each case add and remove the same lines, or the opposite ones, in different places.
func TestSimilarEditsAreNotComparedInPairs(t *testing.T) {
	const commits, linesPerEntry = 60, 10
	for name, edit := range map[string]func(entry []string){
		"moved lines": func(entry []string) { entry[0], entry[2] = entry[2], entry[0] },
		"flipped flags": func(entry []string) {
			entry[1] = map[string]string{"dev: true\n": "dev: false\n", "dev: false\n": "dev: true\n"}[entry[1]]
		},
	} {
		var lines []string
		for i := range commits * linesPerEntry {
			lines = append(lines, fmt.Sprintln("line", i))
		}
		entries := slices.Collect(slices.Chunk(lines, linesPerEntry))
		for i, entry := range entries {
			entry[1] = fmt.Sprintln("dev:", i%2 == 0)
		}
		repo := testkit.NewRepo(t)
		commit := func() history.Hash { return repo.Commit("Update", testkit.Write("lock", strings.Join(lines, ""))) }
		start := commit()
		var edits []history.Hash
		for _, entry := range entries {
			edit(entry)
			edits = append(edits, commit())
		}
		edit(entries[40])
		revert := commit()

		local := apitest.Must(gitrepo.Open(repo.Dir))(t)
		defer local.Close()
		source := &blobCounter{Source: local}
		graph := history.NewGraph(source)
		window, _, err := graph.Only(t.Context(), revert, start)
		if err != nil {
			t.Fatal(err)
		}
		pairs := apitest.Must(proof.New(source).Reverts(t.Context(), window, graph.Lineage(revert, "")))(t)
		if len(pairs) != 1 || pairs[0].Applied.Hash != edits[40] || pairs[0].Revert.Hash != revert {
			t.Errorf("%s: the reverts are %v", name, pairs)
		}
		if source.reads > 3*commits {
			t.Errorf("%s: %d commits took %d reads of a file", name, commits, source.reads)
		}
	}
}

// A revert on the release branch is the only reason to keep its target, so it must not be missed.
func TestARevertOnTheBranchIsFoundAmongSimilarEdits(t *testing.T) {
	const commits, linesPerEntry = 12, 10
	var lines []string
	for i := range commits * linesPerEntry {
		lines = append(lines, fmt.Sprintln("line", i))
	}
	entries := slices.Collect(slices.Chunk(lines, linesPerEntry))
	for _, entry := range entries {
		entry[1] = "cache: on\n"
	}
	repo := testkit.NewRepo(t)
	commit := func() history.Hash { return repo.Commit("Update", testkit.Write("config", strings.Join(lines, ""))) }
	start := commit()
	var edits []history.Hash
	for _, entry := range entries {
		entry[1] = "cache: off\n"
		edits = append(edits, commit())
	}
	head := repo.Tip()
	entries[0][3] = "a line nearby\n"
	commit()
	entries[0][1] = "cache: on\n"
	revert := commit()

	source := apitest.Must(gitrepo.Open(repo.Dir))(t)
	defer source.Close()
	graph := history.NewGraph(source)
	only := func(tip, other history.Hash) []*history.Commit {
		commits, _, err := graph.Only(t.Context(), tip, other)
		return apitest.Must(commits, err)(t)
	}
	shared, own := only(head, start), only(revert, head)
	branch := apitest.Must(proof.New(source).Branch(t.Context(), own, graph.Lineage(revert, "")))(t)
	undone := apitest.Must(branch.Undid(t.Context(), shared, graph.Lineage(head, "")))(t)
	if c := undone[edits[0]]; len(undone) != 1 || c == nil || c.Hash != revert {
		t.Errorf("the branch undid %v", undone)
	}
}
