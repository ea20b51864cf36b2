//go:build unix

package cli_test

import (
	"os"
	"strings"
	"testing"
)

// A write to a pipe that no one reads cannot watch the context, so it stands for any such stage.
func TestInterruptEndsAStageThatDoesNotWatchForIt(t *testing.T) {
	s := newScene(t)
	for _, r := range []*run{s.prune("-"), s.command("perfprune", "inspect", "-", "--format", "json")} {
		reader, writer, err := os.Pipe()
		must(t, err)
		r.Stdin, r.Stdout = strings.NewReader(strings.Repeat(s.log, 300)), writer
		must(t, r.Start())
		must(t, writer.Close())
		_, err = reader.Read(make([]byte, 1)) // the rest of the report is more than the pipe holds
		must(t, err)
		must(t, r.Process.Signal(os.Interrupt))
		s.expect(r, 130, "interrupted")
		must(t, reader.Close())
	}
}
