//go:build install

package action

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

func TestInstallMajorTagIsSafeToRepeat(t *testing.T) {
	origin, clone := testkit.NewRepo(t), t.TempDir()
	for _, version := range []string{"v1.9.0", "v1.10.0", "v1.11.0-rc.1", "v1.11.0"} {
		origin.Commit("Release " + version)
		origin.Git("tag", "--annotate", "--message", version, version)
	}
	testkit.Git(t, clone, "init", "--quiet")
	testkit.Git(t, clone, "remote", "add", "origin", origin.Dir)
	script, err := filepath.Abs("../../.ci/major-tag")
	if err != nil {
		t.Fatal(err)
	}
	move := func(version string, status int, says, endsAt string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), script, version)
		cmd.Dir, cmd.Env = clone, slices.Concat(os.Environ(), testkit.GitEnv)
		out, _ := cmd.CombinedOutput() // the status is checked
		wantText(t, string(out), says)
		if cmd.ProcessState.ExitCode() != status || origin.Git("rev-parse", "v1") != origin.Git("rev-parse", endsAt+"^{commit}") {
			t.Errorf("%s: want status %d and v1 at %s, got %v:\n%s", version, status, endsAt, cmd.ProcessState, out)
		}
	}
	move("v1.9.0", 0, "", "v1.9.0")
	hook := writeFile(t, filepath.Join(origin.Dir, "hooks", "pre-receive"), "#!/bin/sh\necho 'the token lacks the workflows permission'\nexit 1\n")
	move("v1.10.0", 1, "with your own credentials", "v1.9.0")
	move("v1.9.0", 0, "already", "v1.9.0")
	if err := os.Remove(hook); err != nil {
		t.Fatal(err)
	}
	move("v1.10.0", 0, "", "v1.10.0")
	move("v1.9.0", 0, "at v1.10.0 already", "v1.10.0")
	move("v1.11.0-rc.1", 0, "prerelease", "v1.10.0")
	move("v1.12.0", 2, "no tag v1.12.0", "v1.10.0")
}
