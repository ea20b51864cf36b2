package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/cli"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
)

// benchmark counts its own steps, so it gives the same answer on any machine. Each commit's
// input has a slightly different size, which stands in for noise.
const benchmark = `. ./input
steps=0
while [ $steps -lt $((size * %d)) ]; do steps=$((steps + 1)); done
echo "BenchmarkWork 1 $steps steps/op"
`

func TestBisectionFindsAPlantedCulprit(t *testing.T) {
	testkit.SkipIfShort(t)
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the benchmark is a shell script")
	}
	for _, culprit := range []int{1, 43, 64, 128} {
		t.Run(fmt.Sprint("commit ", culprit), func(t *testing.T) {
			t.Parallel()
			repo, commits := plant(t, culprit)
			clone := repo.Clone()
			for budget, mostRounds := range map[string]int{"none": 7, "7": 3} {
				loop := benchmarkLoop{t, clone, t.TempDir()}
				loop.measure(commits[0].String())
				loop.measure(commits[128].String())
				rounds := 0
				for rounds <= mostRounds && loop.round(budget) {
					rounds++
				}
				report := loop.attribute()
				_, suspects, named := strings.Cut(report, "The only suspect")
				if rounds > mostRounds || !named || !strings.Contains(suspects, "\n  "+commits[culprit].Short()) {
					t.Errorf("after %d rounds with --budget %s:\n%s", rounds, budget, report)
				}
			}
		})
	}
}

// plant returns a release and the 128 commits after it, of which one adds a quarter to the work.
func plant(t *testing.T, culprit int) (*testkit.Repo, []history.Hash) {
	repo := testkit.NewRepo(t)
	repo.Commit("Start", testkit.Write("bench.sh", fmt.Sprintf(benchmark, 4)), testkit.Write("input", "size=200\n"))
	commits := []history.Hash{repo.Tag("v1.0.0")}
	for i := 1; i <= 128; i++ {
		edits := []testkit.Option{testkit.Write("input", fmt.Sprintf("size=%d # %d\n", 198+i*i%5, i))}
		if i == culprit {
			edits = append(edits, testkit.Write("bench.sh", fmt.Sprintf(benchmark, 5)))
		}
		commits = append(commits, repo.Commit(fmt.Sprintf("Change %d (#%[1]d)", i), edits...))
	}
	repo.Git("repack", "-adq")
	return repo, commits
}

// benchmarkLoop does what the loop in the manual does.
type benchmarkLoop struct {
	t              *testing.T
	clone, results string
}

// round measures what attribute prints, and reports whether there was anything.
func (l benchmarkLoop) round(budget string) bool {
	queue := l.attribute("--budget", budget, "--format", "listing")
	for line := range strings.Lines(queue) {
		l.measure(line[:40])
	}
	return queue != ""
}

func (l benchmarkLoop) measure(commit string) {
	testkit.Git(l.t, l.clone, "checkout", "--quiet", commit)
	cmd := exec.Command("sh", "bench.sh")
	cmd.Dir = l.clone
	out, err := cmd.Output()
	must(l.t, err)
	must(l.t, os.WriteFile(filepath.Join(l.results, commit+".txt"), out, 0o644))
}

func (l benchmarkLoop) attribute(flags ...string) string {
	var stdout, stderr bytes.Buffer
	args := append([]string{"attribute", l.results, "--repo", l.clone, "--head", "main"}, flags...)
	if status := cli.Run(l.t.Context(), args, cli.Process{Stdout: &stdout, Stderr: &stderr, Getenv: func(string) string { return "" }}); status != 0 {
		l.t.Fatalf("exit status %d: %s", status, &stderr)
	}
	return stdout.String()
}
