// Package cli is the command line. It parses the flags, handles signals, shows progress, and turns
// an error into an exit status. It may import any other package but testkit.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/usage"
)

// Process holds the streams and the environment of the process, so that tests can replace them.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(string) string
	// Environ is the whole environment, for the programs that `run` starts.
	Environ []string
}

// What shells report for Ctrl-C, and for a program whose reader has left, as head does.
const (
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Run runs a command line, given without the program's name, and returns its exit status.
func Run(ctx context.Context, args []string, p Process) int {
	started := false
	root := newRoot(p)
	root.PersistentPreRun = func(*cobra.Command, []string) { started = true }
	root.SetArgs(append([]string{}, args...)) // for nil, cobra would read os.Args
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		p.tell("interrupted")
		return exitInterrupted
	case errors.Is(err, errNotRewritten):
	case errors.Is(err, syscall.EPIPE) && errors.As(err, new(*fs.PathError)): // from a file, and not from a socket
		return exitClosedPipe
	case !started:
		err = usage.Errorf("%s\nRun `%s --help` for usage", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	p.tell(err.Error())
	return app.ExitStatus(err)
}

func newRoot(p Process) *cobra.Command {
	root := &cobra.Command{
		Use:   "perfprune",
		Short: "Find the commit that slowed a benchmark, and drop stale commits from perf jobs",
		Long: `perfprune finds the commit that made a benchmark slower, and cleans stale commits
out of perf jobs' queues and changelogs. It drops a commit only on proof, blames
one only on proof, and gives every verdict a reason.

Exit status: 0 done, 1 a gate that you asked for tripped, 2 bad usage or input,
3 the repository, the network or the disk failed.`,
		Example: `  perfprune prune nightly.log
  perfprune prune --max-age 14d --format listing > queue.txt
  perfprune run -- go test -run '^$' -bench . ./parser
  perfprune attribute results/
  perfprune inspect nightly.log`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(p.Stdin)
	root.SetOut(p.Stdout)
	root.SetErr(p.Stderr)
	root.SetVersionTemplate("perfprune {{.Version}}\n")
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 80"))
	root.SetFlagErrorFunc(suggestFlag)
	root.AddCommand(
		newPrune(p),
		newRun(p),
		newAttribute(p),
		newInspect(p),
		newAction(p),
		newServe(p),
		newVersion(p),
	)
	return root
}

// tell writes a message to standard error. It neutralises terminal escapes and workflow commands,
// so the message may quote untrusted input.
func (p Process) tell(message string) {
	fmt.Fprintln(p.Stderr, "perfprune:", report.PlainLines(message))
}

func (p Process) warn(warnings []string) {
	for _, warning := range warnings {
		p.tell("warning: " + warning)
	}
}

func (p Process) style() report.Style {
	return report.Style{Color: p.isTerminal(p.Stdout) && p.Getenv("NO_COLOR") == ""}
}

func (p Process) isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd())) && p.Getenv("TERM") != "dumb"
}
