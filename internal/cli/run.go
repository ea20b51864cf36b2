package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/usage"
)

func newRun(p Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [LISTING] [flags] -- COMMAND [ARG...]",
		Short: "Benchmark the recent commits, and prove which one slowed them down",
		Long: `Benchmark head against a reference on this machine, bisect each difference, and
confirm the culprit against its parent.

COMMAND runs in a scratch checkout of each commit, so your own files stay as
they are. Its results are its standard output and the files that it leaves in
$PERFPRUNE_OUTPUT. Exit status 125 skips a commit. Runs and findings are kept in
a store, so the next job goes on where this one ended.

With a LISTING or --budget, the commits that prune would queue are measured too.`,
		Example: `  # Has anything got slower since the last release, and which commit did it?
  perfprune run -- go test -run '^$' -bench . ./parser

  # Build first, and measure the recent commits of last night's log too
  perfprune run nightly.log --build 'pip install -e .' -- ./bench.sh

  # Time a command that prints no results, over the last 50 commits
  perfprune run --baseline HEAD~50 --build make --wall-time -- ./build/tool in.txt

  # Compare a pull request with its base, and fail if it is slower
  perfprune run --pr 41 --fail-on-regression -- ./bench.sh`,
		DisableFlagsInUseLine: true,
	}
	settings := addFlags(cmd, options.Run)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dash := cmd.ArgsLenAtDash()
		switch {
		case dash < 0 || dash == len(args):
			return usage.Errorf("name the benchmark after --, as in `perfprune run -- ./bench.sh`")
		case dash > 1:
			return usage.Errorf("run takes one listing before --, and got %q and %q", args[0], args[1])
		}
		return runBenchmark(cmd.Context(), p, settings, args[:dash], args[dash:])
	}
	return cmd
}

func runBenchmark(ctx context.Context, p Process, settings options.Settings, listings, command []string) error {
	env, status := p.env()
	defer status.stop()
	env.Progress = func(progress job.Progress) {
		if status.onTerminal {
			status.stage(runreport.StatusLine(progress))
			return
		}
		status.hide()
		if progress.Status != "" {
			p.tell(runreport.LogLine(progress))
		}
	}
	inv, err := app.Start(ctx, env, app.Request{Command: options.Run, Settings: settings})
	if err != nil {
		return err
	}
	defer inv.Close()
	input, err := openListing(ctx, env, listings)
	if err != nil {
		return err
	}
	defer input.Close()
	benchmarked, err := inv.Run(ctx, input, app.Benchmark{Command: command})
	if err != nil {
		return err
	}
	status.hide()
	for _, address := range benchmarked.Notified {
		p.tell("commented on a culprit's pull request: " + address)
	}
	// The runs may have taken hours, so the report is printed even if the comment fails.
	commentURL, commentErr := postComment(ctx, inv, benchmarked)
	printErr := p.printReport(ctx, inv, benchmarked, status, commentURL)
	if commentErr != nil || printErr != nil {
		return errors.Join(commentErr, printErr, benchmarked.PushErr)
	}
	return benchmarked.ExitError()
}
