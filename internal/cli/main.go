package cli

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

// Main runs this process's command line, and returns its exit status.
func Main() int {
	delayFirstCollection()
	// A write to a closed pipe then fails, and there is time to say what was left undone.
	// signal.Ignore would do the same, but benchmarks would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // the first signal asks for a clean end; a second one kills
	return Run(ctx, os.Args[1:], Process{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, Environ: os.Environ()})
}

// delayFirstCollection postpones the first garbage collection until the heap has 16 MB, instead of
// 4 MB. Most runs end before that, and save a tenth of their time. The cleanup runs after the first
// collection, and restores the usual setting.
func delayFirstCollection() {
	usual := debug.SetGCPercent(400)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
