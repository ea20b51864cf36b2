package results

import (
	"cmp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
)

// profileParser reads tagged lines of running averages, such as
//
//	[PROF_MOE] pid=7 calls=160 tokens=4176 routed_avg_ms=1.204 total_avg_ms=2.013
//
// An average since the start measures nothing, so it takes the differences between one worker's
// lines.
type profileParser struct {
	c        *collector
	lines    int
	order    []string
	readings map[string][]reading
}

func (p *profileParser) line(text string) {
	if !strings.Contains(text, "_avg_") {
		return
	}
	for _, r := range parseReadings(text) {
		p.c.claim("profile")
		if p.readings == nil {
			p.readings = map[string][]reading{}
		}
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

func (p *profileParser) finish() {
	for _, profile := range p.order {
		readings := p.readings[profile]
		parts := usualParts(readings)
		lives := splitLives(slices.DeleteFunc(readings, func(r reading) bool {
			damaged := !slices.Equal(r.parts, parts) || !r.hasNumbers()
			if damaged {
				p.c.warnf("a line of %q is cut off or has NaN, and is left out", profile)
			}
			return damaged
		}))
		for i, life := range lives {
			if lives[i] = life.withoutCutEnd(); len(lives[i].readings) < len(life.readings) {
				p.c.warnf("a line of %q is cut off or has NaN, and is left out", profile)
			}
		}
		if usable := withoutBlends(lives); len(usable) < len(lives) {
			p.c.warnf("a worker's only line of %q is left out: it averages prefill with decode; save the whole log", profile)
			lives = usable
		}
		for _, phase := range splitPhases(lockstepWindows(lives)) {
			phase.report(p.c, profile, parts)
		}
	}
}

// usualParts returns the parts that most lines have, and of two such lists the longer.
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

// A life is a worker's readings from one start to the next.
type life struct {
	restarts int
	readings []reading
}

// splitLives returns the lives in the order in which they start. Counters that fall show a restart.
func splitLives(readings []reading) []life {
	var lives []life
	current := map[string]int{}
	for _, r := range readings {
		i, seen := current[r.worker]
		restarts := 0
		if seen {
			last := lives[i].readings[len(lives[i].readings)-1]
			if r.calls == last.calls && slices.Equal(r.totals, last.totals) {
				continue // logged twice
			}
			if r.calls > last.calls && (r.tokens >= last.tokens || !arith.Finite(r.tokens)) {
				lives[i].readings = append(lives[i].readings, r)
				continue
			}
			restarts = lives[i].restarts + 1
		}
		current[r.worker] = len(lives)
		lives = append(lives, life{restarts, []reading{r}})
	}
	return lives
}

// withoutCutEnd drops a last reading that has fewer decimals than every other. The digits lost
// would be multiplied by all the calls so far.
func (l life) withoutCutEnd() life {
	rest, last := l.readings[:len(l.readings)-1], l.readings[len(l.readings)-1]
	if len(rest) > 0 && !slices.ContainsFunc(rest, func(r reading) bool { return r.decimals <= last.decimals }) {
		l.readings = rest
	}
	return l
}

// withoutBlends drops each life whose one reading may sum up windows of both phases.
func withoutBlends(lives []life) []life {
	step := 0.0
	if i := slices.IndexFunc(lives, func(l life) bool { return len(l.readings) > 1 }); i >= 0 {
		step = lives[i].readings[1].calls - lives[i].readings[0].calls
	}
	return slices.DeleteFunc(slices.Clone(lives), func(l life) bool {
		only := l.readings[0]
		return len(l.readings) == 1 && only.calls > step && only.tokens > only.calls
	})
}
