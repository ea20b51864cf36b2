package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Main runs this process's command line, and returns its exit status.
func Main() int {
	tuneCollector()
	// A write to a closed pipe then fails, and there is time to say what was left undone.
	// signal.Ignore would do the same, but benchmarks would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first signal asks for a clean end; a second one kills
	return Run(ctx, os.Args[1:], Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Environ: os.Environ()})
}
