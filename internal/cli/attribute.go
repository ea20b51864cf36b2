package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/options"
)

func newAttribute(p Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "attribute RESULTS...",
		Short: "Name the recent commits that can have changed a benchmark",
		Long: `Find changes in benchmark results, name the recent commits that can have caused
them, and say which commit to measure next.

RESULTS are REV=FILE, REV=FOLDER, a folder whose entries' names start with a
commit hash, a store, or a file that names its own commits, such as a data.js or
a CSV with the columns commit, metric and value. Environment snapshots may lie
among a commit's files.

With --pr, or with just two measured commits, the report compares every metric.`,
		Example: `  # What got slower since the last release, and who can have done it?
  perfprune attribute results/

  # Compare two runs, and fail if the second is over 10% worse
  perfprune attribute v1.4.0=old.txt HEAD=new.txt --threshold 10% \
    --fail-on-regression

  # Bisect: measure what this prints, add the results, and run it again
  perfprune attribute results/ --head main --format listing

  # Charts of a whole github-action-benchmark history
  perfprune attribute data.js --baseline none --format html --output perf.html`,
	}
	settings := addFlags(cmd, options.Attribute)
	cmd.RunE = p.interruptible(func(ctx context.Context, args []string) error { return runAttribute(ctx, p, settings, args) })
	return cmd
}

func runAttribute(ctx context.Context, p Process, settings options.Settings, args []string) error {
	env, status := p.env()
	defer status.stop()
	inv, err := app.Start(ctx, env, app.Request{Command: options.Attribute, Settings: settings})
	if err != nil {
		return err
	}
	defer inv.Close()
	attributed, err := inv.Attribute(ctx, args)
	if err != nil {
		return err
	}
	return cmp.Or(p.publish(ctx, inv, attributed, status), attributed.ExitError())
}
