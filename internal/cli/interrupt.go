package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/perfprune/perfprune/internal/atomicfile"
)

// interruptGrace is how long interrupted work has to stop by itself.
const interruptGrace = 400 * time.Millisecond

// interruptible wraps a command that has nothing to clean up but the files that it is replacing.
// Not every stage can watch the context: a library may be parsing a huge file, or a write may be
// blocked on a full pipe. Such work is abandoned, and ends with the process.
func (p Process) interruptible(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		done := make(chan error, 1)
		go func() { done <- run(ctx, args) }()
		select {
		case err := <-done:
			return err
		case <-ctx.Done():
		}
		select {
		case err := <-done:
			return err
		case <-time.After(interruptGrace):
		}
		atomicfile.AbandonAll()
		if p.isTerminal(p.Stderr) {
			fmt.Fprint(p.Stderr, clearLine)
		}
		return ctx.Err()
	}
}
