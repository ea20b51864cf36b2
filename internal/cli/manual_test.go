package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/cli"
	"github.com/perfprune/perfprune/internal/testkit"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n\\$ (.*?[^\\\\])\n(.*?)```")
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	// commandLine takes a command of ours up to where the shell would end it, or its benchmark starts.
	commandLine = regexp.MustCompile(`(?:^|[\s(])perfprune (prune|attribute|run|inspect|serve)((?:\\\n|[^\n|)>;#])*)`)
	flagName    = regexp.MustCompile(`\s(--[a-z-]+)`)
	namesAPull  = regexp.MustCompile(`#\d`)
)

// manualPages returns the text of the README and of each page in docs, by path.
func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(projectRoot + "/docs/*.md")
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, projectRoot+"/README.md") {
		pages[strings.TrimPrefix(path, projectRoot+"/")] = readFile(t, path)
	}
	return pages
}

// A console block has one command and its output. Each runs in a shell, beside a copy of testdata.
func TestManualExamples(t *testing.T) {
	testkit.SkipIfShort(t)
	for path, page := range manualPages(t) {
		examples := consoleBlock.FindAllStringSubmatch(page, -1)
		if want := strings.Count(page, "```console"); len(examples) != want {
			t.Errorf("%s: understood %d of %d examples", path, len(examples), want)
		}
		for _, example := range examples {
			t.Run(path, func(t *testing.T) {
				t.Parallel()
				checkExample(t, strings.ReplaceAll(example[1], "go run ./cmd/perfprune", "perfprune"), example[2])
			})
		}
	}
}

func checkExample(t *testing.T, command, want string) {
	measures := strings.HasPrefix(command, "perfprune run ")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Stderr = t.TempDir(), t.Output()
	cmd.Env = slices.DeleteFunc(append(os.Environ(), testkit.GitEnv...), func(variable string) bool {
		return strings.HasPrefix(variable, "GITHUB_") || strings.HasPrefix(variable, "GH_")
	})
	must(t, os.CopyFS(filepath.Join(cmd.Dir, "testdata"), os.DirFS(projectRoot+"/testdata")))
	out, err := cmd.Output()
	must(t, err)
	if !measures {
		if diff := cmp.Diff(want, string(out)); diff != "" {
			t.Errorf("%s (-manual +got):\n%s", command, diff)
		}
		return
	}
	// Real timings vary, so only the lines that name the culprit are compared.
	culpritLines := slices.DeleteFunc(strings.Split(want, "\n"), func(line string) bool { return !namesAPull.MatchString(line) })
	if len(culpritLines) == 0 || !strings.Contains(string(out), strings.Join(culpritLines, "\n")) {
		t.Errorf("no %q in:\n%s", culpritLines, out)
	}
}

// The other commands need the reader's own repository, so only their flags can be checked.
func TestManualUsesRealFlags(t *testing.T) {
	checked := 0
	for path, page := range manualPages(t) {
		for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
			for _, command := range commandLine.FindAllStringSubmatch(block[1], -1) {
				var help bytes.Buffer
				cli.Run(t.Context(), []string{command[1], "--help"}, cli.Process{Stdout: &help, Stderr: &help, Getenv: func(string) string { return "" }})
				ours, _, _ := strings.Cut(command[2], " -- ")
				for _, flag := range flagName.FindAllStringSubmatch(ours, -1) {
					checked++
					if !strings.Contains(help.String(), "  "+flag[1]+" ") {
						t.Errorf("%s: perfprune %s has no flag %s", path, command[1], flag[1])
					}
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no flag in the manual")
	}
}
