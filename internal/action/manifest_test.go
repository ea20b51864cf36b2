package action

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/perfprune/perfprune/internal/options"
)

type manifest struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []workflowStep }
}

type workflowStep struct {
	ID, Uses  string
	With, Env map[string]string
}

func readYAML[T any](t *testing.T, path string) (document T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(readFile(t, path)), &document); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return document
}

// act sets INPUT_ variables by itself, and the runner does not, so only this test sees one missing.
func TestManifestPassesOnEveryOption(t *testing.T) {
	m := readYAML[manifest](t, "../../action.yml")
	names := slices.Concat([]string{"command", "token"}, inputsOf(options.Prune), inputsOf(options.Attribute), inputsOf(options.Run))
	want := []map[string]string{passingOn("binary", "mirror"), passingOn(names...)}
	want[1]["PERFPRUNE_BINARY"] = "${{ steps.install.outputs.binary }}"
	if diff := cmp.Diff(want, []map[string]string{m.Runs.Steps[0].Env, m.Runs.Steps[1].Env}); diff != "" {
		t.Errorf("the steps' variables (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(passingOn(append(names, "binary", "mirror")...), passingOn(slices.Collect(maps.Keys(m.Inputs))...)); diff != "" {
		t.Errorf("the inputs (-want +got):\n%s", diff)
	}
	for _, name := range names[2:] {
		if m.Inputs[name].Default != "" {
			t.Errorf("the default of %s would win over the config file", name)
		}
	}
}

func passingOn(names ...string) map[string]string {
	env := map[string]string{}
	for _, name := range names {
		env[inputVariable(name)] = "${{ inputs." + name + " }}"
	}
	return env
}

func TestManifestPassesOnEveryOutput(t *testing.T) {
	m, p := readYAML[manifest](t, "../../action.yml"), newProject(t)
	want, got := map[string]string{}, map[string]string{}
	p.checkOut(p.onMain("schedule", nil), true)
	for _, inputs := range []with{
		{"comment": "7"}, {"command": "attribute", "results": p.results()}, {"command": "run", "benchmark": "echo BenchmarkPut 1 1 ns/op"},
	} {
		for name := range p.run(p.onMain("schedule", nil), inputs).outputs {
			want[name] = "${{ steps.run.outputs." + name + " }}"
		}
	}
	for name, output := range m.Outputs {
		got[name] = output.Value
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the outputs (-want +got):\n%s", diff)
	}
}

// actionlint knows nothing of an action that it cannot download.
func TestDocumentedWorkflowsFitTheManifest(t *testing.T) {
	m := readYAML[manifest](t, "../../action.yml")
	paths, _ := filepath.Glob("../../docs/workflows/*.yml") // the pattern is valid
	uses := 0
	for _, path := range paths {
		workflow := readYAML[struct {
			Jobs map[string]struct{ Steps []workflowStep }
		}](t, path)
		for _, job := range workflow.Jobs {
			for _, step := range job.Steps {
				if strings.HasPrefix(step.Uses, "perfprune/perfprune@") {
					uses++
					m.check(t, path, step)
				}
			}
		}
	}
	if uses == 0 {
		t.Error("no documented workflow uses the action")
	}
}

func (m manifest) check(t *testing.T, path string, step workflowStep) {
	for name := range step.With {
		if _, ok := m.Inputs[name]; !ok {
			t.Errorf("%s: the action has no input %s", path, name)
		}
	}
	for _, use := range regexp.MustCompile(`steps\.`+step.ID+`\.outputs\.([\w-]+)`).FindAllStringSubmatch(readFile(t, path), -1) {
		if _, ok := m.Outputs[use[1]]; !ok {
			t.Errorf("%s: the action has no output %s", path, use[1])
		}
	}
}

func TestManualNamesEveryInputAndOutput(t *testing.T) {
	m, manual := readYAML[manifest](t, "../../action.yml"), readFile(t, "../../docs/action.md")
	for _, name := range slices.Concat(slices.Collect(maps.Keys(m.Inputs)), slices.Collect(maps.Keys(m.Outputs))) {
		if !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/action.md does not name %s", name)
		}
	}
}
