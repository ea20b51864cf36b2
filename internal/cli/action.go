package cli

import (
	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/action"
)

func newAction(p Process) *cobra.Command {
	return &cobra.Command{
		Use:   "action",
		Short: "Run as a step of a GitHub Actions workflow",
		Long: `Run as a step of a GitHub Actions workflow. This is what action.yml runs.

The inputs come from variables such as INPUT_LISTING and INPUT_MAX_AGE, and the
event from the runner's GITHUB_* variables. The report goes to the step's log,
its outputs, the job summary and a comment.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return action.Run(cmd.Context(), p.Getenv, p.Environ, p.Stdout)
		},
	}
}
