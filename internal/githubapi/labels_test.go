package githubapi_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestLabelsAreReadInBatches(t *testing.T) {
	repo := testkit.NewRepo(t)
	head := repo.Commit("Start")
	f := apitest.Serve(t, repo, fake.Options{})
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
	got := apitest.Must(f.Client().PullsWithLabel(t.Context(), numbers, "perf-accepted"))(t)
	if !maps.Equal(got, map[int]bool{7: true, 150: true}) {
		t.Errorf("got %v", got)
	}
	f.WantRequests("", 2)
}

func TestAddLabelKeepsOthersAndCanBeRepeated(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.AddLabel(2, "bug")
	f.Inject(fake.Fault{Route: "POST */labels", Times: 1, After: true})
	if err := f.Client().AddLabel(t.Context(), 2, "perf-accepted"); err != nil {
		t.Fatal(err)
	}
	if got := f.Labels(2); !slices.Equal(got, []string{"bug", "perf-accepted"}) {
		t.Errorf("labels %q", got)
	}
	f.UseToken(fake.ReadOnlyToken)
	err := f.Client().AddLabel(t.Context(), 2, "other")
	apitest.WantError(t, err, "octo/perf#2", "pull-requests: write")
	if !errors.Is(err, githubapi.ErrForbidden) {
		t.Errorf("%v does not wrap ErrForbidden", err)
	}
}
