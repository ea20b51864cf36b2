package remote_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func repoWithRefs(t *testing.T) *testkit.Repo {
	repo := testkit.NewRepo(t)
	first := repo.Commit("First")
	repo.Tag("v1")
	repo.Tag("both")
	repo.Commit("Second")
	repo.Git("tag", "-m", "Annotated", "v2")
	repo.Git("tag", "-m", "Nested", "v2-nested", "v2")
	repo.Git("tag", "-m", "Deeper", "v2-deeper", "v2-nested")
	repo.Git("tag", "-m", "Of a tree", "v-tree", "HEAD^{tree}")
	repo.Commit("Third")
	repo.Branch("release/1", first)
	repo.Commit("Fix")
	for _, name := range []string{"heads/both", "pull/7/head", `heads/a"){b}$c`, "heads/cafe123"} {
		repo.SetRef("refs/"+name, repo.Tip())
	}
	return repo
}

func TestLookupAgreesWithGit(t *testing.T) {
	repo := repoWithRefs(t)
	f := apitest.Serve(t, repo, fakegithub.Options{})
	hash := repo.Git("rev-parse", "main~1")
	names := map[string]string{"origin/main": "main", "origin/release/1": "release/1", "refs/remotes/origin/main": "main"}
	for _, name := range []string{
		"main", "v1", "v2", "v2-nested", "v2-deeper", "release/1", "refs/tags/both", "heads/both", "pull/7/head",
		`a"){b}$c`, "cafe123", hash, hash[:7], strings.ToUpper(hash[:9]),
	} {
		names[name] = name
	}
	for name, inGit := range names {
		want := history.Ref{Name: name, Hash: revParse(repo, inGit+"^{commit}")}
		if strings.HasPrefix(hash, strings.ToLower(name)) {
			want.Name = hash[:10]
		}
		if got, err := historyOf(f).Lookup(t.Context(), name); got != want {
			t.Errorf("Lookup(%q) = %v, %v; want %v", name, got, err, want)
		}
	}
	if got := apitest.Must(historyOf(f).Lookup(t.Context(), "HEAD"))(t); got != (history.Ref{Name: "main", Hash: revParse(repo, "main")}) {
		t.Errorf("HEAD is %v", got)
	}
}

func TestLookupRefuses(t *testing.T) {
	repo := repoWithRefs(t)
	source := historyOf(apitest.Serve(t, repo, fakegithub.Options{Enterprise: true}))
	for name, want := range map[string]error{
		"both": history.ErrAmbiguous, "v9": history.ErrNotFound, "v-tree": history.ErrNotFound, "": history.ErrNotFound,
		"main~1": history.ErrNotFound, strings.Repeat("1", 40): history.ErrNotFound, repo.Git("rev-parse", "HEAD^{tree}"): history.ErrNotFound,
	} {
		if _, err := source.Lookup(t.Context(), name); !errors.Is(err, want) {
			t.Errorf("Lookup(%q): %v, want %v", name, err, want)
		}
	}
}

func TestTagsAndRefNamesArePagedToTheEnd(t *testing.T) {
	repo := repoWithRefs(t)
	for i := range 230 {
		repo.Tag(fmt.Sprint("v3.", i))
	}
	source := historyOf(apitest.Serve(t, repo, fakegithub.Options{}))
	var want []history.Tag
	for _, name := range strings.Fields(repo.Git("tag", "--list", "v1", "v2*", "v3.9?")) {
		date := apitest.Must(time.Parse(time.RFC3339, repo.Git("log", "-1", "--format=%cI", name)))(t)
		want = append(want, history.Tag{Name: name, Commit: revParse(repo, name+"^{commit}"), Time: date})
	}
	got := apitest.Must(source.Tags(t.Context(), func(name string) bool {
		return name[0] == 'v' && (name[1] != '3' || len(name) == 5 && name[3] == '9')
	}))(t)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	wantNames := strings.Fields(repo.Git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads", "refs/tags"))
	if diff := cmp.Diff(wantNames, apitest.Must(source.RefNames(t.Context()))(t)); diff != "" {
		t.Error(diff)
	}
}

func TestFindTakesOnlyCommitsWithThatHash(t *testing.T) {
	repo := repoWithRefs(t)
	f := apitest.Serve(t, repo, fakegithub.Options{})
	head := revParse(repo, "main")
	prefixes := []string{
		head.String(), head.String()[:7], head.String(), "cafe123", "0000000",
		repo.Git("rev-parse", "v2"), repo.Git("rev-parse", "--short", "v2"), repo.Git("rev-parse", "main:src/file0.txt"),
	}
	want := make([]history.Match, len(prefixes))
	want[0].Hash, want[1].Hash, want[2].Hash = head, head, head
	source := historyOf(f)
	if diff := cmp.Diff(want, apitest.Must(source.Find(t.Context(), prefixes))(t)); diff != "" {
		t.Error(diff)
	}
	apitest.Must(source.Commit(t.Context(), head))(t)
	f.WantRequests("", 2)
}

func TestPullRequest(t *testing.T) {
	repo := testkit.NewRepo(t)
	start := repo.Commit("Start")
	repo.Branch("gone", start)
	repo.Branch("topic", start)
	head, testMerge := repo.Commit("Work"), repo.Commit("Test merge")
	repo.Switch("main")
	landed := repo.Commit("Work (#2)")
	f := apitest.Serve(t, repo, fakegithub.Options{})
	f.AddPull(fakegithub.Pull{Number: 1, Head: head, TestMerge: testMerge})
	f.AddPull(fakegithub.Pull{Number: 2, Head: head, Landed: landed, Base: "gone"})
	tip := repo.Commit("The base moves on")
	repo.Git("branch", "-D", "gone")

	for _, want := range []history.PullRequest{
		{Number: 1, Head: head, Base: history.Ref{Name: "main", Hash: tip}, TestMerge: testMerge},
		{Number: 2, Head: head, Base: history.Ref{Name: "gone", Hash: start}, Landed: landed},
	} {
		if got := apitest.Must(historyOf(f).PullRequest(t.Context(), want.Number))(t); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	for _, number := range []int{3, 0, 1 << 40} {
		if _, err := historyOf(f).PullRequest(t.Context(), number); !errors.Is(err, history.ErrNotFound) {
			t.Errorf("#%d: %v", number, err)
		}
	}
}

func TestPullNumbersNameOnlyMergedPullRequests(t *testing.T) {
	repo := testkit.NewRepo(t)
	rebased, landed, crowded, pushed := repo.Commit("A"), repo.Commit("B"), repo.Commit("C"), repo.Commit("D")
	f := apitest.Serve(t, repo, fakegithub.Options{})
	for number := 1; number <= 120; number++ {
		f.AddPull(fakegithub.Pull{Number: number, Head: pushed, Commits: []history.Hash{crowded}})
	}
	f.AddPull(fakegithub.Pull{Number: 200, Head: crowded, Landed: crowded, Commits: []history.Hash{rebased, landed}})
	f.AddPull(fakegithub.Pull{Number: 201, Head: landed, Landed: landed, Commits: []history.Hash{rebased}})
	got := apitest.Must(historyOf(f).PullNumbers(t.Context(), []history.Hash{rebased, landed, crowded, pushed, {1}}))(t)
	if diff := cmp.Diff(map[history.Hash]int{rebased: 200, landed: 201, crowded: 200}, got); diff != "" {
		t.Error(diff)
	}
}
