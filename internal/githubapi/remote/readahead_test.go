package remote_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// importHistory has git make commits on main, of which a share merge a branch that forked up
// to 150 commits before. Some dates are a day off.
func importHistory(t *testing.T, commits int, merges float64) *testkit.Repo {
	random := rand.New(rand.NewPCG(1, 2))
	var script strings.Builder
	var line []int
	mark := 0
	add := func(branch, parents string) {
		mark++
		date := testkit.Epoch.Add(time.Duration(mark) * time.Hour)
		if merges > 0 && random.IntN(20) == 0 {
			date = date.Add(-24 * time.Hour)
		}
		fmt.Fprintf(&script, "commit refs/heads/%s\nmark :%d\ncommitter Dev <dev%[2]d@example.com> %d +0530\ndata <<END\nChange %[2]d\n\nWhy: \"é\"\nEND\n%[4]s\n",
			branch, mark, date.Unix(), parents)
	}
	for mark < commits {
		merged := ""
		if len(line) > 0 && random.Float64() < merges {
			add("topic", fmt.Sprintf("from :%d\n", line[len(line)-1-random.IntN(min(len(line), 150))]))
			for range random.IntN(4) {
				add("topic", "")
			}
			merged = fmt.Sprintf("merge :%d\n", mark)
		}
		add("main", merged)
		line = append(line, mark)
	}
	repo := testkit.NewRepo(t)
	importer := testkit.GitCommand(repo.Dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(script.String())
	if out, err := importer.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return repo
}

// wantWholeWalk reads all of HEAD's history, newest first, and compares it with git's.
func wantWholeWalk(t *testing.T, repo *testkit.Repo, source history.Source) {
	t.Helper()
	head := apitest.Must(source.Lookup(t.Context(), "HEAD"))(t)
	queue, got := []*history.Commit{apitest.Must(source.Commit(t.Context(), head.Hash))(t)}, map[history.Hash]string{}
	for len(queue) > 0 {
		c := queue[0]
		queue = queue[1:]
		got[c.Hash] = fmt.Sprintf("%s %s %v %d %s %s\n", c.Hash, c.Tree, c.Parents, c.Time.Unix(), c.CommitterEmail, c.Message)
		for _, parent := range c.Parents {
			if _, seen := got[parent]; !seen {
				got[parent], queue = "", append(queue, apitest.Must(source.Commit(t.Context(), parent))(t))
			}
		}
		slices.SortFunc(queue, func(a, b *history.Commit) int { return b.Time.Compare(a.Time) })
	}
	want := strings.Split(strings.TrimSuffix(repo.Git("log", "-z", "--format=%H %T [%P] %ct %ce %B"), "\x00"), "\x00")
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Sorted(maps.Values(got))); diff != "" {
		t.Error(diff)
	}
}

func TestWalksAgreeWithGitInFewRequests(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	for name, test := range map[string]struct {
		commits, mostRequests int
		merges                float64
		options               fakegithub.Options
		fault                 fakegithub.Fault
	}{
		"squashed":           {commits: 2000, mostRequests: 4},
		"merged":             {commits: 2000, merges: 0.7, mostRequests: 10},
		"a slow server":      {commits: 1000, options: fakegithub.Options{MaxObjects: 1200}, mostRequests: 14},
		"a very slow server": {commits: 200, options: fakegithub.Options{MaxObjects: 200}, mostRequests: 25},
		"a failing server":   {commits: 1000, merges: 0.3, fault: fakegithub.Fault{Rate: 0.3, Status: 502}, mostRequests: 14},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := importHistory(t, test.commits, test.merges)
			f := apitest.Serve(t, repo, test.options)
			if test.fault.Rate > 0 {
				f.Inject(test.fault)
			}
			wantWholeWalk(t, repo, historyOf(f))
			if got := f.Count(""); got > test.mostRequests {
				t.Errorf("%d requests, want at most %d", got, test.mostRequests)
			}
		})
	}
}

func TestOctopusKeepsEveryParent(t *testing.T) {
	repo := importHistory(t, 110, 0)
	args := []string{"commit-tree", "-m", "Octopus", "main^{tree}"}
	for _, parent := range strings.Fields(repo.Git("rev-list", "main")) {
		args = append(args, "-p", parent)
	}
	repo.Git("update-ref", "refs/heads/main", repo.Git(args...))
	wantWholeWalk(t, repo, historyOf(apitest.Serve(t, repo, fakegithub.Options{})))
}
