package prune_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestTheAPIProvesInBatchesAndWithinABudget(t *testing.T) {
	const each = 15
	repo := testkit.NewRepo(t)
	file := func(i int) string { return fmt.Sprintf("src/part%d/file", i) }
	var files []testkit.Option
	for i := range each {
		files = append(files, testkit.Write(file(i), "old\n"))
	}
	repo.Branch("release", repo.Commit("Start", files...))
	for _, branch := range []string{"release", "main"} {
		repo.Switch(branch)
		for i := range each {
			repo.Commit(fmt.Sprintf("Mend part %d (#%d)", i, i+1), testkit.Write(file(i), fmt.Sprintln("new", i)))
			repo.Commit(fmt.Sprintf("Note %d on %s", i, branch), testkit.Write("docs/"+branch, fmt.Sprint(i)))
		}
	}
	var options prune.Options
	options.Window.Now, options.Window.Baseline = testkit.Epoch.AddDate(1, 0, 0), "release"
	options.Paths, _ = pathspec.Parse([]string{"src"})
	run := func(source history.Source) *prune.Result {
		result, err := prune.Run(t.Context(), source, nil, options)
		if err != nil {
			t.Fatal(err)
		}
		return result
	}

	server := fakegithub.New(t, repo.Dir, fakegithub.Options{})
	if result := run(remoteSource(t, server)); len(result.With(prune.Drop)) != 2*each || server.Count("") > 14 {
		t.Errorf("%d commits dropped in %d requests", len(result.With(prune.Drop)), server.Count(""))
	}

	server.SetRateLimit(10, time.Hour)
	result := run(remoteSource(t, server))
	warned := slices.ContainsFunc(result.Warnings, func(w string) bool { return strings.Contains(w, "hourly API allowance") })
	if len(result.With(prune.Keep)) != 2*each || !warned {
		t.Errorf("past the budget, %d commits are kept, with the warnings %q", len(result.With(prune.Keep)), result.Warnings)
	}
}
