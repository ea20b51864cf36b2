// Perfprune cleans stale commits out of perf-test changelogs, and blames slowdowns on recent
// commits only. Run it with --help for usage.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/perfprune/perfprune/internal/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first signal asks for a clean end; a second one kills
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv}))
}
