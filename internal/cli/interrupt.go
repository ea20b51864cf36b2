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

// interruptible wraps a command so that an interrupt ends it within interruptGrace, even in a stage
// that cannot watch the context, such as a library parsing a huge file or a write to a full pipe.
// Such work is abandoned, and its temporary files are removed. Use it only for commands that have
// nothing else to clean up.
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
