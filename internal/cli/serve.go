package cli

import (
	"context"
	"log/slog"
	"net"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/webhook"
)

func newServe(p Process) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Answer /perfprune comments as a GitHub App",
		Long: `Answer /perfprune comments in every repository where a GitHub App is installed.

  PERFPRUNE_APP_ID          the App's ID
  PERFPRUNE_APP_KEY_FILE    the path of its private key
  PERFPRUNE_WEBHOOK_SECRET  its webhook secret

The routes are POST /webhook and GET /healthz. Logs go to standard error, as JSON.
SIGTERM or Ctrl-C drains the queue; a second one ends the server at once.`,
		Example: `  export PERFPRUNE_APP_ID=123456 PERFPRUNE_APP_KEY_FILE=app.pem
  PERFPRUNE_WEBHOOK_SECRET=$(cat secret.txt) perfprune serve --listen :8080`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("listen", "127.0.0.1:8080", "the `ADDR` to listen on, as HOST:PORT or :PORT")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return runServe(cmd.Context(), p, *address) }
	return cmd
}

func runServe(ctx context.Context, p Process, address string) error {
	server, err := webhook.New(p.Getenv, slog.New(slog.NewJSONHandler(p.Stderr, nil)))
	if err != nil {
		return err
	}
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return usage.Errorf("--listen %q: write HOST:PORT or :PORT, as in :8080", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return usage.Errorf("%v; give --listen another address", err)
	}
	return server.Serve(ctx, listener)
}
