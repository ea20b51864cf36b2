package action

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// run runs a step in this process. A name in capitals sets a variable, and not an input.
func (p *project) run(e trigger, inputs with) outcome {
	t := p.t
	t.Helper()
	t.Chdir(p.workspace)
	temp := t.TempDir()
	env := map[string]string{
		"GITHUB_EVENT_NAME": e.name, "GITHUB_EVENT_PATH": e.payloadFile(t), "GITHUB_REF": e.ref, "GITHUB_SHA": e.sha.String(),
		"GITHUB_WORKFLOW_REF": p.github.Repository + "/.github/workflows/perf.yml@" + e.ref,
		"GITHUB_OUTPUT":       filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY": filepath.Join(temp, "summary"),
		"GITHUB_API_URL": p.github.APIURL, "GITHUB_GRAPHQL_URL": p.github.GraphQLURL, "GITHUB_SERVER_URL": p.github.URL,
		"GITHUB_REPOSITORY": p.github.Repository, "RUNNER_TEMP": temp, "INPUT_TOKEN": fakegithub.Token,
	}
	for name, value := range inputs {
		if name != strings.ToUpper(name) {
			name = inputVariable(name)
		}
		env[name] = value
	}
	var log strings.Builder
	environ := append([]string{"PATH=" + os.Getenv("PATH")}, testkit.GitEnv...)
	for name, value := range env {
		environ = append(environ, name+"="+value)
	}
	err := Run(cmp.Or(p.ctx, t.Context()), func(name string) string { return env[name] }, environ, &log)
	outputs := parseOutputs(t, readFile(t, env["GITHUB_OUTPUT"]))
	return outcome{
		t: t, status: app.ExitStatus(err), log: log.String(), summary: readFile(t, env["GITHUB_STEP_SUMMARY"]),
		outputs: outputs, queue: readFile(t, cmp.Or(outputs["listing"], filepath.Join(temp, "none"))),
	}
}

// parseOutputs reads GITHUB_OUTPUT as the runner does.
func parseOutputs(t *testing.T, text string) map[string]string {
	outputs := map[string]string{}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		name, value, plain := strings.Cut(line, "=")
		if before, delimiter, ok := strings.Cut(line, "<<"); ok && len(before) < len(name) {
			name = before
			value, rest, plain = strings.Cut(rest, "\n"+delimiter+"\n")
		}
		if !plain {
			t.Fatalf("the runner would refuse the output %q", line)
		}
		outputs[name], text = value, rest
	}
	return outputs
}
