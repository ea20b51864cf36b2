// Package testkit builds real git repositories for tests, and runs git as their oracle.
package testkit

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/history"
)

// GitEnv shields git from the user's configuration and gives it an identity.
var GitEnv = []string{
	"GIT_CONFIG_GLOBAL=" + os.DevNull,
	"GIT_CONFIG_NOSYSTEM=1",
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
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := GitCommand(dir, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Ancestors returns what git says a commit contains, itself included.
func (r *Repo) Ancestors(commit history.Hash) map[history.Hash]bool {
	r.t.Helper()
	set := map[history.Hash]bool{}
	for _, hash := range r.Hashes("rev-list", commit.String()) { // with no range, dates cannot mislead it
		set[hash] = true
	}
	return set
}

// Landings returns, by git's account, the oldest commit of head's first-parent line that
// contains each commit of head.
func (r *Repo) Landings(head history.Hash) map[history.Hash]history.Hash {
	r.t.Helper()
	landings := map[history.Hash]history.Hash{}
	for _, landing := range r.Hashes("rev-list", "--first-parent", head.String()) {
		for hash := range r.Ancestors(landing) {
			landings[hash] = landing
		}
	}
	return landings
}

// Hashes runs git and reads the hashes that it prints.
func (r *Repo) Hashes(args ...string) (hashes []history.Hash) {
	r.t.Helper()
	for field := range strings.FieldsSeq(r.Git(args...)) {
		hash, ok := history.ParseHash(field)
		if !ok {
			r.t.Fatalf("git %s printed %q, which is no hash", args[0], field)
		}
		hashes = append(hashes, hash)
	}
	return hashes
}
