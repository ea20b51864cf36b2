package app

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/testkit"
)

func TestALongJobPushesBetweenRuns(t *testing.T) {
	origin := testkit.NewRepo(t)
	origin.Commit("Start")
	origin.Tag("v1.0.0")
	origin.Commit("Change")
	clone := origin.Clone()

	// The clock is real, but for the hour that each finished run adds to it.
	notes := t.TempDir() + "/runs-on-the-branch"
	env := NewEnv(func(string) string { return "" }, nil)
	env.Environ = append([]string{"PATH=" + os.Getenv("PATH"), "ORIGIN=" + origin.Dir, "NOTES=" + notes}, testkit.GitEnv...)
	env.Clock = func() time.Time {
		lines, _ := os.ReadFile(notes)
		return time.Now().Add(time.Duration(strings.Count(string(lines), "\n")) * time.Hour)
	}
	inv, err := Start(t.Context(), env, Request{Command: options.Run, Settings: options.Settings{"repo": {clone}, "store": {"branch:results"}}})
	if err != nil {
		t.Fatal(err)
	}
	defer inv.Close()
	const script = `git -C "$ORIGIN" grep succeeded results | wc -l >>"$NOTES"; echo BenchmarkPut 1 100 ns/op`
	if _, err := inv.Run(t.Context(), nil, Benchmark{Script: script}); err != nil {
		t.Fatal(err)
	}
	seen, _ := os.ReadFile(notes)
	if got := strings.Join(strings.Fields(string(seen)), " "); !strings.HasPrefix(got, "0 1") {
		t.Errorf("each run found this many earlier runs on the branch: %s", got)
	}
}
