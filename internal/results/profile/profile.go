// Package profile reads a profiler's tagged lines of running averages, such as
//
//	[PROF_MOE] pid=7 calls=160 tokens=4176 routed_avg_ms=1.204 total_avg_ms=2.013
//
// An average since the start mixes warm-up, prefill and decode, so the reader takes the differences
// between a worker's consecutive lines. It may import format and the layers below results.
package profile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:         `profiler lines such as "[TAG] calls=80 total_avg_ms=1.5"`,
	NewLineReader: func(out *format.Output) format.LineReader { return &reader{out: out, readings: map[string][]reading{}} },
	KeepPrefixes:  true, // a prefix can name the worker
}

type reader struct {
	out      *format.Output
	lines    int
	order    []string
	readings map[string][]reading
}

func (p *reader) Line(text string) {
	if !strings.Contains(text, "_avg_") {
		return
	}
	for _, r := range parseReadings(text) {
		p.out.Claim("profile")
		earlier := p.readings[r.profile]
		if earlier == nil {
			p.order = append(p.order, r.profile)
		} else if last := earlier[len(earlier)-1]; slices.Equal(last.parts, r.parts) {
			r.parts = last.parts // shared, so that a long log is not kept in memory
		}
		p.lines++
		r.line = p.lines
		p.readings[r.profile] = append(earlier, r)
	}
}

// Finish drops damaged lines with a warning, and adds the metrics of each profile's phases.
func (p *reader) Finish() {
	for _, profile := range p.order {
		readings := p.readings[profile]
		parts := usualParts(readings)
		sessions := splitSessions(slices.DeleteFunc(readings, func(r reading) bool {
			damaged := !slices.Equal(r.parts, parts) || !r.hasNumbers()
			if damaged {
				p.out.Warnf("a line of %q is cut off or has NaN, and is left out", profile)
			}
			return damaged
		}))
		for i, s := range sessions {
			sessions[i] = s.withoutTruncatedEnd()
			if len(sessions[i].readings) < len(s.readings) {
				p.out.Warnf("a line of %q is cut off or has NaN, and is left out", profile)
			}
		}
		if usable := withoutMixedPhases(sessions); len(usable) < len(sessions) {
			p.out.Warnf("a worker's only line of %q is left out: it averages prefill with decode; save the whole log", profile)
			sessions = usable
		}
		for _, phase := range splitPhases(lockstepWindows(sessions)) {
			phase.addTo(p.out, profile, parts)
		}
	}
}

// usualParts returns the most common list of parts. A tie goes to the longer list.
func usualParts(readings []reading) []string {
	votes := map[string]int{}
	var best []string
	most := 0
	for _, r := range readings {
		key := strings.Join(r.parts, " ")
		votes[key]++
		if cmp.Or(cmp.Compare(votes[key], most), cmp.Compare(len(r.parts), len(best))) > 0 {
			best, most = r.parts, votes[key]
		}
	}
	return best
}

// A session is a worker's readings from one start to the next.
type session struct {
	restarts int
	readings []reading
}

// splitSessions returns the sessions in the order in which they start. Counters that fall show a restart.
func splitSessions(readings []reading) []session {
	var sessions []session
	current := map[string]int{}
	for _, r := range readings {
		i, seen := current[r.worker]
		restarts := 0
		if seen {
			last := sessions[i].readings[len(sessions[i].readings)-1]
			if r.calls == last.calls && slices.Equal(r.totals, last.totals) {
				continue // logged twice
			}
			if r.calls > last.calls && (r.tokens >= last.tokens || !arith.Finite(r.tokens)) {
				sessions[i].readings = append(sessions[i].readings, r)
				continue
			}
			restarts = sessions[i].restarts + 1
		}
		current[r.worker] = len(sessions)
		sessions = append(sessions, session{restarts, []reading{r}})
	}
	return sessions
}

// withoutTruncatedEnd drops the last reading if it has fewer decimals than all others, which means
// that its line was cut off. The error in an average would be multiplied by the number of calls so
// far.
func (s session) withoutTruncatedEnd() session {
	rest, last := s.readings[:len(s.readings)-1], s.readings[len(s.readings)-1]
	if len(rest) > 0 && !slices.ContainsFunc(rest, func(r reading) bool { return r.decimals <= last.decimals }) {
		s.readings = rest
	}
	return s
}

// withoutMixedPhases drops each session that has a single reading, if that reading covers more than
// one logging interval and has more tokens than calls. It may then be an average over both prefill
// and decode.
func withoutMixedPhases(sessions []session) []session {
	step := 0.0
	if i := slices.IndexFunc(sessions, func(s session) bool { return len(s.readings) > 1 }); i >= 0 {
		step = sessions[i].readings[1].calls - sessions[i].readings[0].calls
	}
	return slices.DeleteFunc(slices.Clone(sessions), func(s session) bool {
		only := s.readings[0]
		return len(s.readings) == 1 && only.calls > step && only.tokens > only.calls
	})
}
