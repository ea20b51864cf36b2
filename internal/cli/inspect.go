package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/atomicfile"
	"github.com/perfprune/perfprune/internal/ingest"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report/inspectreport"
	"github.com/perfprune/perfprune/internal/usage"
)

func newInspect(p Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "Show what is read from a listing, a result file or a snapshot",
		Long: `Show what is read from a listing, a file of benchmark results or an environment
snapshot. FILE may be - for standard input, a store, or the folder that asv or
Criterion writes. No repository is needed.`,
		Example: `  perfprune inspect nightly.log
  go test -bench . | perfprune inspect - --format json`,
		Args: cobra.ExactArgs(1),
	}
	format := cmd.Flags().String("format", string(options.Text), "`FORMAT` of the output: text or json")
	cmd.RunE = p.interruptible(func(ctx context.Context, args []string) error {
		return runInspect(ctx, p, args[0], options.Format(*format))
	})
	return cmd
}

func runInspect(ctx context.Context, p Process, file string, format options.Format) error {
	if format != options.Text && format != options.JSON {
		return usage.Errorf("--format %q: use text or json", format)
	}
	env, status := p.env()
	defer status.stop()
	status.stage("reading " + file)
	content, err := ingest.Inspect(ctx, env.Open, file, env.Clock())
	status.stop()
	if err != nil {
		return err
	}
	defer p.warn(content.Warnings())
	return atomicfile.Buffered(p.Stdout, func(w io.Writer) error {
		if format == options.JSON {
			return inspectreport.JSON(w, content)
		}
		return inspectreport.Text(w, content, p.style())
	})
}
