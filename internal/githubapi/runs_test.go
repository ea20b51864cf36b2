package githubapi_test

import (
	"fmt"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

func TestSuccessfulRuns(t *testing.T) {
	repo := testkit.NewRepo(t)
	commit := repo.Commit("Start")
	f := apitest.Serve(t, repo, fake.Options{})
	nightly := f.AddWorkflow("nightly.yml", "Nightly benchmarks")
	for i := range 101 {
		f.AddRun(fake.Run{Workflow: "nightly.yml", Commit: commit, Number: i + 1, Event: []string{"schedule", "push", "workflow_dispatch", "repository_dispatch"}[i%4]})
	}
	for _, event := range []string{"issue_comment", "pull_request_target", "pull_request", "workflow_run"} {
		f.AddRun(fake.Run{Workflow: "nightly.yml", Commit: commit, Event: event})
	}
	f.AddRun(fake.Run{Workflow: "nightly.yml", Commit: commit, Conclusion: "failure"})
	f.AddRun(fake.Run{Workflow: "lint.yml", Commit: commit})
	for _, name := range []string{"nightly.yml", ".github/workflows/nightly.yml", "nightly benchmarks", fmt.Sprint(nightly.ID)} {
		runs := apitest.Must(f.Client().SuccessfulRuns(t.Context(), name))(t)
		if len(runs) != 101 || runs[0] != (history.Run{Number: 101, Commit: commit, Time: testkit.Epoch, Started: runs[0].Started}) || runs[0].Started.IsZero() {
			t.Errorf("%s: %v", name, runs)
		}
	}
	f.AddWorkflow("a.yml", "Twin")
	f.AddWorkflow("b.yml", "Twin")
	for name, want := range map[string]string{"nightly.yaml": "did you mean nightly.yml", "Twin": "use a.yml or b.yml", "zzz": "try nightly.yml, lint.yml"} {
		_, err := f.Client().SuccessfulRuns(t.Context(), name)
		if apitest.WantError(t, err, want); !usage.Is(err) {
			t.Errorf("%s: not a usage error", name)
		}
	}
}
