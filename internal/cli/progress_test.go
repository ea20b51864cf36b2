package cli

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// The test plays the timer's part, so that nothing depends on how fast it runs.
func TestProgress(t *testing.T) {
	for onTerminal, want := range map[bool]string{
		false: `^perfprune: reading ## \[x…\nperfprune: walking…\n$`,
		true:  `^(\r\x1b\[K\x1b\[\?7lreading ## \[x… \d+s\x1b\[\?7h){2}\r\x1b\[K\x1b\[\?7lwalking… \d+s\x1b\[\?7h\r\x1b\[K$`,
	} {
		var out strings.Builder
		p := startProgress(&out, onTerminal, time.Hour)
		p.stage("quick work")
		p.stage("reading ##[x")
		p.tick(time.Hour)
		p.tick(time.Hour)
		p.stage("walking")
		p.tick(time.Hour)
		p.stop()
		p.tick(time.Hour)
		p.stop()
		if !regexp.MustCompile(want).MatchString(out.String()) {
			t.Errorf("on a terminal: %v; wrote %q", onTerminal, out.String())
		}
	}
}
