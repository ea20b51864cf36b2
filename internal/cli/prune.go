package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
)

func newPrune(p Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [LISTING]",
		Short: "Give each listed commit a verdict: keep, drop or defer",
		Long: `Give each listed commit a verdict: keep, drop or defer.

LISTING is a CI log, a changelog or any list of commits: a file, - for standard
input, or the URL of an Actions run or job, an issue, a pull request or a
comment. With none, the commits since the baseline come from history.`,
		Example: `  # Which commits of last night's log are newer than the last release?
  perfprune prune nightly.log

  # Tonight's queue: at most 10 unmeasured commits that touch src/
  perfprune prune --path src --measured results/ --budget 10 --format listing

  # Clean a changelog in place, keeping two weeks
  perfprune prune PERF_CHANGELOG.md --max-age 14d --write

  # Answer an issue that has a log in it, with no clone
  perfprune prune https://github.com/OWNER/NAME/issues/3051 --comment 3051`,
		Args: cobra.MaximumNArgs(1),
	}
	settings := addFlags(cmd, options.Prune)
	cmd.RunE = p.interruptible(func(ctx context.Context, args []string) error { return runPrune(ctx, p, settings, args) })
	return cmd
}

func runPrune(ctx context.Context, p Process, settings options.Settings, args []string) error {
	env, status := p.env()
	defer status.stop()
	if len(args) == 1 && env.Repository == "" && settings["repo"] == nil {
		if link, err := weblink.Parse(env.GitHub, args[0]); err == nil {
			env.Repository = link.Repository
		}
	}
	inv, err := app.Start(ctx, env, app.Request{Command: options.Prune, Settings: settings})
	if err != nil {
		return err
	}
	defer inv.Close()
	input, err := openListing(ctx, env, args)
	if err != nil {
		return err
	}
	defer input.Close()
	pruned, err := inv.Prune(ctx, input)
	if err != nil {
		return err
	}
	if err := p.publish(ctx, inv, pruned, status); err != nil {
		return err
	}
	if err := pruned.RewriteListing(); err != nil {
		return err
	}
	if inv.Options.Write {
		p.tell("wrote the cleaned listing to " + input.Name)
	}
	return pruned.ExitError()
}

// openListing opens the optional LISTING argument. Without one it returns nil, which may be closed.
func openListing(ctx context.Context, env app.Env, args []string) (*ingest.Input, error) {
	if len(args) == 0 {
		return nil, nil
	}
	return env.Open(ctx, args[0])
}
