package githubapi_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/testkit"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestLabelsAreReadInBatches(t *testing.T) {
	repo := testkit.NewRepo(t)
	head := repo.Commit("Start")
	f := serve(t, repo, fake.Options{})
	f.AddIssue(fake.Issue{Number: 1})
	numbers := []int{0, 1, 7, 999} // no number, an issue, a repeat, and one that does not exist
	for n := 2; n <= 150; n++ {
		f.AddPull(fake.Pull{Number: n, Head: head, Landed: head})
		f.AddLabel(n, "perf")
		numbers = append(numbers, n)
	}
	f.AddLabel(1, "perf-accepted")
	f.AddLabel(7, "perf-accepted")
	f.AddLabel(150, "Perf-Accepted")
	got := must(f.client().PullsWithLabel(t.Context(), numbers, "perf-accepted"))(t)
	if !maps.Equal(got, map[int]bool{7: true, 150: true}) {
		t.Errorf("got %v", got)
	}
	f.wantRequests("", 2)
}

func TestAddLabelKeepsOthersAndCanBeRepeated(t *testing.T) {
	f := serveSmall(t)
	f.AddLabel(2, "bug")
	f.Inject(fake.Fault{Route: "POST */labels", Times: 1, After: true})
	if err := f.client().AddLabel(t.Context(), 2, "perf-accepted"); err != nil {
		t.Fatal(err)
	}
	if got := f.Labels(2); !slices.Equal(got, []string{"bug", "perf-accepted"}) {
		t.Errorf("labels %q", got)
	}
	f.useToken(fake.ReadOnlyToken)
	err := f.client().AddLabel(t.Context(), 2, "other")
	wantError(t, err, "octo/perf#2", "pull-requests: write")
	if !errors.Is(err, githubapi.ErrForbidden) {
		t.Errorf("%v does not wrap ErrForbidden", err)
	}
}
