//go:build act

package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// published is what workflows call the action.
const published = "perfprune/perfprune@v1"

// workflowRun is a workflow that act has run.
type workflowRun struct {
	failed bool
	log    string
	// summary has the summaries of all steps.
	summary string
	// saved is the folder that steps know as $SAVED, which outlives them.
	saved string
}

// act runs a workflow with the real action.yml, as .ci/action sets it up: with no Go on PATH, and
// with the program installed from a release on loopback. For actions/checkout, act copies the
// workspace. StandIns has the folder that replaces each other action's repository.
func (p *project) act(e trigger, workflow, token string, standIns map[string]string) workflowRun {
	t := p.t
	t.Helper()
	requireOnlyLoopback(t)
	temp, run := t.TempDir(), workflowRun{saved: t.TempDir()}
	args := []string{
		e.name, "--json", "--eventpath", e.payloadFile(t), "--workflows", writeFile(t, filepath.Join(temp, "perf.yml"), workflow),
		"--platform", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1", "--secret", "GITHUB_TOKEN=" + token,
	}
	release := newRelease(t, readFile(t, mustGetenv(t, "PERFPRUNE_BINARY")))
	manifest := strings.Replace(readFile(t, "../../action.yml"), "\n  mirror:\n", "\n  mirror:\n    default: "+release.url+"\n", 1)
	writeFile(t, filepath.Join(release.action, "action.yml"), manifest)
	args = append(args, "--local-repository", published+"="+release.action)
	for name, dir := range standIns {
		args = append(args, "--local-repository", name+"="+dir)
	}
	for _, variable := range []string{
		"GITHUB_API_URL=" + p.github.APIURL, "GITHUB_GRAPHQL_URL=" + p.github.GraphQLURL, "GITHUB_SERVER_URL=" + p.github.URL,
		"GITHUB_REPOSITORY=" + p.github.Repository, "GITHUB_REF=" + e.ref, "SHA_REF=" + e.sha.String(), "SAVED=" + run.saved,
	} {
		args = append(args, "--env", variable)
	}
	cmd := exec.CommandContext(t.Context(), "act", args...)
	cmd.Dir = p.workspace
	cmd.Env = []string{
		"PATH=" + pathWith(t, append(installTools, "curl", "sha256sum", "bash", "git", "cat", "cp", "mkdir", "chmod")...),
		"HOME=" + temp, "ACT_DISABLE_VERSION_CHECK=1", "DOCKER_HOST=unix://" + filepath.Join(temp, "none.sock"),
	}
	out, err := cmd.CombinedOutput()
	if run.failed = errors.As(err, new(*exec.ExitError)); err != nil && !run.failed {
		t.Fatal(err)
	}
	run.read(string(out))
	return run
}

// read sorts act's lines of JSON into the log and the summary.
func (r *workflowRun) read(out string) {
	for line := range strings.Lines(out) {
		var entry struct{ Msg, Command, Content string }
		switch err := json.Unmarshal([]byte(line), &entry); {
		case err != nil:
			r.log += line
		case entry.Command == "summary":
			r.summary += entry.Content
		default:
			r.log += strings.TrimSuffix(entry.Msg, "\n") + "\n"
		}
	}
}

// requireOnlyLoopback keeps act off the network: it opens a socket to a public address when it starts.
func requireOnlyLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s is up; run these tests with .ci/action", i.Name)
		}
	}
}

func mustGetenv(t *testing.T, name string) string {
	if os.Getenv(name) == "" {
		t.Fatalf("%s is not set; run these tests with .ci/action", name)
	}
	return os.Getenv(name)
}

const oneStep = `on: %s
jobs:
  perf:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - id: perfprune
        uses: ` + published + `
        with: %s
      - if: always()
        shell: sh
        env:
          OUTPUTS: ${{ toJSON(steps.perfprune.outputs) }}
          QUEUE: ${{ steps.perfprune.outputs.listing }}
        run: |
          printf %%s "$OUTPUTS" >"$SAVED/outputs"
          [ -z "$QUEUE" ] || cp "$QUEUE" "$SAVED/queue"
`

// runUnderAct is run, through action.yml. Of the exit status it knows only whether it was 0 or not.
func (p *project) runUnderAct(e trigger, inputs with) outcome {
	t := p.t
	t.Helper()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		pairs = append(pairs, fmt.Sprintf("%s: %q", name, inputs[name]))
	}
	run := p.act(e, fmt.Sprintf(oneStep, e.name, "{"+strings.Join(pairs, ", ")+"}"), fakegithub.Token, nil)
	o := outcome{t: t, log: run.log, summary: run.summary, queue: readFile(t, filepath.Join(run.saved, "queue"))}
	if run.failed {
		o.status = 1
	}
	if err := json.Unmarshal([]byte(readFile(t, filepath.Join(run.saved, "outputs"))), &o.outputs); err != nil {
		t.Fatalf("the step's outputs: %v; the log:\n%s", err, run.log)
	}
	return o
}
