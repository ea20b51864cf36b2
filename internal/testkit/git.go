// Package testkit builds real git repositories for tests, and runs git as their oracle.
package testkit

import (
	"os"
	"os/exec"
	"strings"
	"testing"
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
