//go:build act

package githubapi_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// TestActLiveWorkflow runs the live check's workflow against the fake. The checkout is the fake's
// repository, so the stand-in for setup-go gives the job a go that runs in this project.
func TestActLiveWorkflow(t *testing.T) {
	for _, i := range apitest.Must(net.Interfaces())(t) {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s is up, and act opens a socket to a public address; run this test with .ci/action", i.Name)
		}
	}
	f, repo := serveForAssumptions(t)
	project := apitest.Must(filepath.Abs("../.."))(t)
	workspace, home, setupGo := t.TempDir(), t.TempDir(), t.TempDir()
	testkit.Git(t, workspace, "clone", "--quiet", repo.Dir, ".")
	caches := strings.Fields(string(apitest.Must(exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output())(t)))
	for name, content := range map[string]string{
		"action.yml": fmt.Sprintf("{inputs: {go-version: {}}, runs: {using: composite, steps: [{shell: sh, run: 'echo %s >>$GITHUB_PATH'}]}}\n", setupGo),
		"go": fmt.Sprintf("#!/bin/sh\nGOCACHE='%s' GOMODCACHE='%s' GOFLAGS='%s' GOPROXY=off exec '%s' -C '%s' \"$@\"\n",
			caches[0], caches[1], os.Getenv("GOFLAGS"), apitest.Must(exec.LookPath("go"))(t), project),
	} {
		if err := os.WriteFile(filepath.Join(setupGo, name), []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{
		"workflow_dispatch", "--input", "issue=1", "--actor", fake.Maintainer, "--workflows", project + "/.github/workflows/live.yml",
		"--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--secret", "GITHUB_TOKEN=" + fake.Token,
		"--local-repository", "actions/setup-go@v6=" + setupGo,
	}
	for _, variable := range f.Env() {
		args = append(args, "--env", variable)
	}
	cmd := exec.CommandContext(t.Context(), "act", args...)
	cmd.Dir = workspace
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + home, "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://" + filepath.Join(home, "none.sock")}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	wantAllHold(f)
}
