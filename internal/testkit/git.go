// Package testkit builds real git repositories for tests, and runs git as their oracle.
// Only tests and benchmarks may import it. Of this project's packages it imports only history.
package testkit

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
)

// GitEnv isolates git from the user's configuration and gives it an identity.
var GitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_CONFIG_NOSYSTEM=1",
	"GIT_TEST_FSYNC=0", // no test outlives a power cut
	"GIT_AUTHOR_NAME=Dev", "GIT_AUTHOR_EMAIL=dev@example.com",
	"GIT_COMMITTER_NAME=Dev", "GIT_COMMITTER_EMAIL=dev@example.com",
}

// GitCommand prepares git to run in dir.
func GitCommand(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir = dir
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "GIT_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, GitEnv...)
	return cmd
}

// Git runs git in dir and returns its output without the final newline. A failure ends the test.
// Under -short it skips the test, since starting processes takes most of the suite's time.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	SkipIfShort(t)
	var stderr strings.Builder
	cmd := GitCommand(dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Ancestors returns the commits that git says a commit contains, itself included.
func (r *Repo) Ancestors(commit history.Hash) map[history.Hash]bool {
	r.t.Helper()
	return reachable(r.parentsByGit(commit), commit)
}

// Landings maps each commit that head contains to the oldest commit on head's first-parent line
// that contains it.
func (r *Repo) Landings(head history.Hash) map[history.Hash]history.Hash {
	r.t.Helper()
	parents := r.parentsByGit(head)
	landings := map[history.Hash]history.Hash{}
	for line := []history.Hash{head}; len(line) > 0; line = parents[line[0]] {
		for hash := range reachable(parents, line[0]) {
			landings[hash] = line[0]
		}
	}
	return landings
}

// parentsByGit returns git's list of parents for at least the commits that tip contains. It starts
// git only if it has not yet been told about tip, as processes are most of a test's time.
func (r *Repo) parentsByGit(tip history.Hash) map[history.Hash][]history.Hash {
	r.t.Helper()
	r.oracle.Lock()
	defer r.oracle.Unlock()
	if _, known := r.oracle.parents[tip]; known {
		return r.oracle.parents
	}
	parents := map[history.Hash][]history.Hash{}
	// With no range, wrong dates cannot mislead rev-list.
	for line := range strings.Lines(r.Git("rev-list", "--parents", "--branches", tip.String())) {
		hashes := r.parseHashes(line)
		parents[hashes[0]] = hashes[1:]
	}
	r.oracle.parents = parents
	return parents
}

func reachable(parents map[history.Hash][]history.Hash, tips ...history.Hash) map[history.Hash]bool {
	seen := map[history.Hash]bool{}
	for queue := slices.Clone(tips); len(queue) > 0; queue = queue[1:] {
		if hash := queue[0]; !seen[hash] {
			seen[hash] = true
			queue = append(queue, parents[hash]...)
		}
	}
	return seen
}

// Hashes runs git and reads the hashes that it prints.
func (r *Repo) Hashes(args ...string) []history.Hash {
	r.t.Helper()
	return r.parseHashes(r.Git(args...))
}

func (r *Repo) parseHashes(text string) (hashes []history.Hash) {
	r.t.Helper()
	for field := range strings.FieldsSeq(text) {
		hash, ok := history.ParseHash(field)
		if !ok {
			r.t.Fatalf("git printed %q, which is not a hash", field)
		}
		hashes = append(hashes, hash)
	}
	return hashes
}
