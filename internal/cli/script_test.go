package cli_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/perfprune/perfprune/internal/cli"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"perfprune": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs testdata/scripts. Each starts beside a copy of the example: repo.git and
// nightly.log. Beyond testscript's own commands there are:
//
//	status N PROGRAM ARGS...   run a program, which must exit with that status
//	github                     serve repo.git as octo/perf, with the log as issue 1
//	comments N                 print the comments on that thread
func TestScripts(t *testing.T) {
	testkit.SkipIfShort(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, testkit.GitEnv...)
			return os.CopyFS(env.WorkDir, os.DirFS(exampleDir))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "github": serveGitHub, "comments": printComments},
	})
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

var servers sync.Map // of *fakegithub.Server, by script

func serveGitHub(ts *testscript.TestScript, _ bool, _ []string) {
	server, err := fakegithub.Start(filepath.Join(ts.Getenv("WORK"), "repo.git"), fakegithub.Options{})
	ts.Check(err)
	ts.Defer(func() { ts.Check(server.Close()) })
	server.AddIssue(fakegithub.Issue{Number: 1, Body: "The queue is too long:\n```\n" + ts.ReadFile("nightly.log") + "```\n"})
	for _, variable := range server.Env() {
		name, value, _ := strings.Cut(variable, "=")
		ts.Setenv(name, value)
	}
	servers.Store(ts, server)
}

func printComments(ts *testscript.TestScript, _ bool, args []string) {
	thread, err := strconv.Atoi(args[0])
	ts.Check(err)
	server, _ := servers.Load(ts)
	for _, comment := range server.(*fakegithub.Server).Comments(thread) {
		fmt.Fprintf(ts.Stdout(), "%s\nedits: %d\n", comment.Body, comment.Edits)
	}
}
