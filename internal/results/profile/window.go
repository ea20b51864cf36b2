package profile

import (
	"math"
	"slices"
	"strings"

	"github.com/aclements/go-moremath/stats"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// A window is the work between two readings.
type window struct {
	calls, tokens float64
	spent         []float64 // milliseconds in each part, summed over the workers
	workers       float64
}

// lockstepWindows returns the differences between consecutive readings of each session. Workers
// that run at the same time do the same work in lockstep, so their windows over the same calls are
// merged into one.
func lockstepWindows(sessions []session) []*window {
	type moment struct {
		generation, restarts int
		from, to             float64
	}
	var windows []*window
	at := map[moment]*window{}
	generation, end := 0, 0
	for i, s := range sessions {
		if s.readings[0].line > end && (len(s.readings) > 1 || i == 0 || len(sessions[i-1].readings) > 1) {
			generation++
		}
		end = max(end, s.readings[len(s.readings)-1].line)
		previous, readings := s.startingPoint()
		for _, r := range readings {
			key := moment{generation, s.restarts, previous.calls, r.calls}
			if at[key] == nil {
				at[key] = &window{calls: r.calls - previous.calls, tokens: r.tokens - previous.tokens, spent: make([]float64, len(r.totals))}
				windows = append(windows, at[key])
			}
			at[key].workers++
			for part, total := range r.totals {
				at[key].spent[part] += total - previous.totals[part]
			}
			previous = r
		}
	}
	return windows
}

// startingPoint returns the reading from which differences are taken, and the readings after it.
// That is a reading of zero, unless the first reading covers more calls than the interval to the
// second. Then the start of the log is missing, and the first reading is used.
func (s session) startingPoint() (reading, []reading) {
	first := s.readings[0]
	if len(s.readings) > 1 && first.calls > s.readings[1].calls-first.calls {
		return first, s.readings[1:]
	}
	return reading{totals: make([]float64, len(first.totals))}, s.readings
}

// largestBatch is the most tokens that a decode call is taken to have.
const largestBatch = 256

// A phase is the windows of one kind of work.
type phase struct {
	name     string
	perToken bool
	windows  []*window
}

// splitPhases sorts windows into decode and prefill by their tokens per call. Those without a count of
// tokens form an unnamed phase, and those below the decode batch are left out.
func splitPhases(windows []*window) []phase {
	decode, prefill, plain := phase{name: "decode"}, phase{name: "prefill", perToken: true}, phase{}
	batch := decodeBatch(windows)
	for _, w := range windows {
		switch width := w.tokens / w.calls; {
		case !arith.Finite(width):
			plain.windows = append(plain.windows, w)
		case width == batch:
			decode.windows = append(decode.windows, w)
		case width > batch:
			prefill.windows = append(prefill.windows, w)
		}
	}
	return slices.DeleteFunc([]phase{decode, prefill, plain}, func(p phase) bool { return len(p.windows) == 0 })
}

// decodeBatch returns the number of tokens in one decode call. That is 1, unless most windows have
// the same number of tokens a call and some windows, the prefills, have more.
func decodeBatch(windows []*window) float64 {
	votes := map[float64]int{}
	widest := 0.0
	for _, w := range windows {
		if width := w.tokens / w.calls; arith.Finite(width) {
			votes[width]++
			widest = max(widest, width)
		}
	}
	for width, n := range votes {
		if 2*n > len(windows) && width == math.Trunc(width) && width > 1 && width <= largestBatch && width < widest {
			return width
		}
	}
	return 1
}

// addTo adds a metric for each part of the phase, and warns if its prefill may really be decode.
func (p phase) addTo(out *format.Output, profile string, parts []string) {
	if p.mayHoldDecode() {
		out.Warnf("most prefill windows of %q are small enough to be decode batches of varying size; profile with a fixed batch", profile)
	}
	prefix := strings.TrimSpace(profile+" "+p.name) + " "
	for i, part := range parts {
		m := p.metric(i)
		m.Name = prefix + part
		if part != "total" && slices.Contains(parts, "total") {
			m.PartOf = prefix + "total"
		}
		out.Add(m)
	}
}

// mayHoldDecode reports whether this is the prefill phase, and most of its windows are small enough
// to be decode batches.
func (p phase) mayHoldDecode() bool {
	small := 0
	for _, w := range p.windows {
		if w.tokens <= largestBatch*w.calls {
			small++
		}
	}
	return p.perToken && small > 1 && 2*small > len(p.windows)
}

// metric returns the metric of one timed part: its total time divided by the total calls or tokens,
// with each window as a sample. Unlike a median of the windows, that cancels the rounding error of
// the printed averages, which grows with the number of calls.
func (p phase) metric(part int) measure.Metric {
	m := measure.Metric{Unit: "ms", Better: measure.Lower}
	var spent, work float64
	for _, w := range p.windows {
		amount := w.calls
		if p.perToken {
			amount, m.Unit = w.tokens/1000, "µs/token"
		}
		m.Samples = append(m.Samples, w.spent[part]/w.workers/amount)
		spent, work = spent+w.spent[part], work+amount*w.workers
	}
	m.Value = spent / work
	if slices.Min(m.Samples) < 0 { // the rounding error is larger than a single window
		m.Count, m.Spread, m.Samples = len(m.Samples), stats.StdDev(m.Samples), nil
	}
	return m
}
