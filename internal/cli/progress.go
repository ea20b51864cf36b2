package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/perfprune/perfprune/internal/report"
)

// progressDelay is the time until the first progress message, and between later ones.
const progressDelay = time.Second

// clearLine moves a terminal's cursor to the start of its line, and erases the line.
const clearLine = "\r\x1b[K"

// progress reports the stage that slow work has reached. On a terminal it rewrites one line, and
// clears it at the end. Elsewhere it prints a line for each stage.
type progress struct {
	w          io.Writer
	onTerminal bool
	started    time.Time

	mu           sync.Mutex
	timer        *time.Timer // nil once stopped
	doing, shown string
}

func startProgress(w io.Writer, onTerminal bool, delay time.Duration) *progress {
	p := &progress{w: w, onTerminal: onTerminal, started: time.Now(), doing: "starting"}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(delay, func() { p.tick(delay) })
	return p
}

func (p *progress) stage(doing string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.doing = report.Plain(doing)
}

// tick prints the current stage and schedules the next tick. On a terminal it rewrites one line;
// elsewhere it prints each stage once.
func (p *progress) tick(delay time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.timer == nil:
		return
	case p.onTerminal:
		// Wrapping is turned off for this line, since a wrapped line could not be rewritten.
		fmt.Fprintf(p.w, "\r\x1b[K\x1b[?7l%.72s… %.0fs\x1b[?7h", p.doing, time.Since(p.started).Seconds())
	case p.doing != p.shown:
		fmt.Fprintf(p.w, "perfprune: %s…\n", p.doing)
	}
	p.shown = p.doing
	p.timer.Reset(delay)
}

// hide marks the current stage as printed, so that a log does not get a line for it. `run` writes a
// line of its own for each run.
func (p *progress) hide() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.shown = p.doing
}

// above calls write with the terminal's progress line cleared. The next tick draws that line again.
func (p *progress) above(write func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.onTerminal {
		fmt.Fprint(p.w, clearLine)
	}
	write()
}

// stop ends the reports. It is safe to call more than once.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return
	}
	p.timer.Stop()
	p.timer = nil
	if p.onTerminal && p.shown != "" {
		fmt.Fprint(p.w, clearLine)
	}
}
