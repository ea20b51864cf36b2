package cli_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite testdata/example and the expected output of scripts")

const (
	projectRoot = "../.."
	exampleDir  = projectRoot + "/testdata/example"
)

// The example is checked in, so that the README's first command needs no set-up.
func TestExampleIsCurrent(t *testing.T) {
	repo := testkit.Example(t)
	log := exampleLog(repo)
	if *update {
		saveExample(t, repo, log)
	}
	const wayOut = "; run go test ./internal/cli -run TestExampleIsCurrent -update"
	if saved := testkit.Git(t, exampleDir, "--git-dir=repo.git", "show-ref"); saved != repo.Git("show-ref") {
		t.Error("repo.git is not what testkit.Example builds" + wayOut)
	}
	if saved, err := os.ReadFile(exampleDir + "/nightly.log"); err != nil || string(saved) != log {
		t.Error("nightly.log does not list that history" + wayOut)
	}
}

func TestWordCountIsCurrent(t *testing.T) {
	const saved = projectRoot + "/testdata/wordcount.git"
	repo := testkit.WordCount(t)
	if *update {
		saveRepository(t, repo, saved)
	}
	if testkit.Git(t, saved, "--git-dir=.", "show-ref") != repo.Git("show-ref") {
		t.Error("wordcount.git is not what testkit.WordCount builds; run go test ./internal/cli -run TestWordCountIsCurrent -update")
	}
}

// exampleLog is the log of a nightly job that lists all commits since the first release.
func exampleLog(repo *testkit.Repo) string {
	const list = `git log --no-merges --format="%H %s" v1.0.0..`
	lines := []string{
		"##[group]Run actions/checkout@v4",
		"HEAD is now at " + repo.Git("log", "-1", "--format=%h %s"),
		"##[endgroup]",
		"##[group]Run " + list,
		"\x1b[36;1m" + list + "\x1b[0m",
		"##[endgroup]",
	}
	lines = append(lines, strings.Split(repo.Git("log", "--no-merges", "--format=%H %s", "v1.0.0.."), "\n")...)
	var log strings.Builder
	for i, line := range append(lines, "##[group]Run ./benchmark.sh", "##[error]The job has exceeded its time limit.") {
		fmt.Fprintf(&log, "2025-09-19T02:00:%02d.1234567Z %s\n", i, line)
	}
	return log.String()
}

func saveExample(t *testing.T, repo *testkit.Repo, log string) {
	saveRepository(t, repo, filepath.Join(exampleDir, "repo.git"))
	must(t, os.WriteFile(exampleDir+"/nightly.log", []byte(log), 0o644))
}

func saveRepository(t *testing.T, repo *testkit.Repo, dir string) {
	repo.Git("repack", "-adq", "--no-write-bitmap-index", "-n")
	repo.Git("pack-refs", "--all")
	repo.SetRef("refs/heads/main", repo.Tip()) // git cannot check in an empty refs folder
	must(t, os.RemoveAll(dir))
	must(t, os.CopyFS(dir, os.DirFS(repo.Dir)))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
