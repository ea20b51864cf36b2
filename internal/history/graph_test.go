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

func newGraph(t *testing.T, dir string) *history.Graph { return history.NewGraph(open(t, dir)) }

func open(t *testing.T, dir string) *gitrepo.Repo {
	t.Helper()
	repo, err := gitrepo.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func TestAncestryAgreesWithGit(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			r := testkit.NewTangle(t, seed, 50)
			source := open(t, r.Dir)
			freshGraphs := func() []*history.Graph { // each has read as little as it may
				plain, outlining := history.NewGraph(source), history.NewGraph(source)
				outlining.OutlineAtOnce()
				return []*history.Graph{plain, outlining}
			}
			for range 8 {
				checkOnly(t, r, freshGraphs(), r.Any(), r.Any())
			}
			landings := r.Landings(r.Tip())
			for _, commit := range r.Commits {
				for _, g := range freshGraphs() {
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
			}
		})
	}
}

func checkOnly(t *testing.T, r *testkit.Tangle, graphs []*history.Graph, tip, other history.Hash) {
	want := r.Ancestors(tip)
	for hash := range r.Ancestors(other) {
		delete(want, hash)
	}
	for _, g := range graphs {
		commits, whole, err := g.Only(t.Context(), tip, other)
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
		excluded := g.Lineage(other, "")
		for _, c := range g.Lineage(tip, "").Commits {
			if excluded.Has(c.Hash) == want[c.Hash] {
				t.Errorf("the lineages disagree with %s..%s about %s", other, tip, c.Hash)
			}
		}
	}
}

// Any old commit could have the other project's commit as a parent, so the walk must see them all.
func TestLongWalkKeepsOnlyOutlines(t *testing.T) {
	r := testkit.NewRepo(t)
	var baseline history.Hash
	for range 50 {
		baseline = r.Commit("Old", testkit.Empty())
	}
	r.Branch("other-project", history.Hash{})
	r.Commit("Start another project")
	r.Switch("main")
	r.Merge("other-project", "Merge the other project")
	g := newGraph(t, r.Dir)
	g.OutlineAtOnce()
	commits, whole, err := g.Only(t.Context(), r.Tip(), baseline)
	if err != nil || !whole || len(commits) != 2 || g.Len() > 5 {
		t.Fatalf("found %d commits by reading %d; whole = %v, error = %v", len(commits), g.Len(), whole, err)
	}
	if _, err := g.Grow(t.Context(), 100); err != nil || len(g.Lineage(r.Tip(), "").Commits) != 52 {
		t.Errorf("after Grow, %d of 52 commits are read; error = %v", g.Len(), err)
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
	if _, err := g.Resolve(t.Context(), "HEAD~2"); !errors.Is(err, history.ErrShallow) {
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
