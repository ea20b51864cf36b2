package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Main runs this process's command line, and returns its exit status.
func Main() int {
	signal.Ignore(syscall.SIGPIPE) // a write then fails, and there is time to say what was left undone
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first signal asks for a clean end; a second one kills
	return Run(ctx, os.Args[1:], Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv})
}
