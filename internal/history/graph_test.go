package history_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
)

func newGraph(t *testing.T, dir string) *history.Graph {
	t.Helper()
	repo, err := gitrepo.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return history.NewGraph(repo)
}

func TestAncestryAgreesWithGit(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := testkit.NewTangle(t, seed, 50)
			for range 8 {
				checkOnly(t, r, r.Any(), r.Any())
			}
			landings := r.Landings(r.Tip())
			for _, commit := range r.Commits {
				g := newGraph(t, r.Dir) // a fresh graph has read as little as it may
				if err := g.Settle(t.Context(), r.Tip(), commit); err != nil {
					t.Fatal(err)
				}
				var got history.Hash
				if landing := g.Lineage(r.Tip(), "").Landing(commit); landing != nil {
					got = landing.Hash
				}
				if got != landings[commit] {
					t.Errorf("%s landed in %s, git says %s", commit, got, landings[commit])
				}
			}
		})
	}
}

func checkOnly(t *testing.T, r *testkit.Tangle, tip, other history.Hash) {
	want := r.Ancestors(tip)
	for hash := range r.Ancestors(other) {
		delete(want, hash)
	}
	commits, whole, err := newGraph(t, r.Dir).Only(t.Context(), tip, other)
	if err != nil || !whole {
		t.Fatalf("Only: whole = %v, error = %v", whole, err)
	}
	got := map[history.Hash]bool{}
	for _, c := range commits {
		for _, parent := range c.Parents {
			if want[parent] && !got[parent] {
				t.Errorf("%s comes before its parent", c.Hash)
			}
		}
		got[c.Hash] = true
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s..%s (-git +got):\n%s", other, tip, diff)
	}
}

// Branches overlap here, so no single commit ever parts the old history from the new.
func TestReadingFollowsTheWindow(t *testing.T) {
	r := testkit.NewRepo(t)
	line := []history.Hash{r.Commit("Start"), r.Commit("More"), r.Commit("Yet more")}
	for i := range 120 {
		r.Branch("topic", line[len(line)-3])
		r.Commit("Work", testkit.Empty())
		r.Switch("main")
		line = append(line, r.Merge("topic", fmt.Sprint("Merge ", i)))
	}
	g := newGraph(t, r.Dir)
	commits, _, err := g.Only(t.Context(), r.Tip(), line[len(line)-6])
	if err != nil || len(commits) != 10 {
		t.Fatalf("got %d commits and error %v, want 10", len(commits), err)
	}
	if g.Len() > 40 {
		t.Errorf("read %d commits to find 10", g.Len())
	}
}

func TestShallowCloneLeavesDoubt(t *testing.T) {
	r := testkit.NewRepo(t)
	r.Commit("One")
	old := r.Tag("v1")
	r.Commit("Two")
	three := r.Commit("Three")
	head := r.Commit("Four")
	clone := r.Clone("--depth=2")
	testkit.Git(t, clone, "fetch", "--quiet", "--depth=1", "origin", "tag", "v1")
	g := newGraph(t, clone)
	for other, want := range map[history.Hash]bool{three: true, old: false} {
		if _, whole, err := g.Only(t.Context(), head, other); err != nil || whole != want {
			t.Errorf("since %s: whole = %v, error = %v; want %v", other, whole, err, want)
		}
	}
	if !g.MayHide(head)(old) {
		t.Error("a commit beyond the edge is taken to be outside head")
	}
	if _, err := g.Resolve(t.Context(), "HEAD~2"); !errors.Is(err, history.ErrBeyondEdge) {
		t.Errorf("HEAD~2 gave %v", err)
	}
}

func TestResolve(t *testing.T) {
	r := testkit.Example(t)
	g := newGraph(t, r.Dir)
	for _, revision := range []string{"HEAD", "@~", "main~2^2", "main^^^1~3", "v1.1.0^{}", "v1.1.0^{commit}~1", "HEAD^0", "HEAD~0"} {
		ref, err := g.Resolve(t.Context(), revision)
		if want := r.Git("rev-parse", revision); err != nil || ref.Hash.String() != want {
			t.Errorf("%s = %s, %v; git says %s", revision, ref.Hash, err, want)
		}
	}
	for revision, want := range map[string]string{
		"HEAD~999":    "does not go back that far",
		"HEAD^2":      "does not go back that far",
		"HEAD^{tree}": "~N, ^N or ^{}",
		"v1.1.O":      "did you mean v1.1.0",
	} {
		if _, err := g.Resolve(t.Context(), revision); !usage.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want a mistake that says %q", revision, err, want)
		}
	}
}
