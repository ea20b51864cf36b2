package search

import (
	"slices"

	"github.com/perfprune/perfprune/internal/history"
)

// resume continues the search for each step that earlier jobs left unfinished, and removes those
// from t.remembered. An unconfirmed step is compared again, and a confirmed one is bisected
// further.
func (t *tracer) resume(line Line) {
	unfinished := slices.DeleteFunc(slices.Clone(t.remembered), func(s Step) bool { return !s.Unfinished })
	t.remembered = slices.DeleteFunc(slices.Clone(t.remembered), func(s Step) bool { return s.Unfinished })
	for _, step := range unfinished {
		part := line.between(step.From, step.To)
		switch {
		case part == nil || t.stopped != nil:
		case !step.Confirmed:
			t.trace(part, comparison{keys: keysOf(step.Changes), goal: t.leadGoal})
		case !t.narrowAgain(part, step):
			// Noise misled the earlier job, so go back to the range in which it proved the difference.
			if whole := line.between(step.Before, step.After); len(whole) > len(part) {
				t.narrowAgain(whole, step)
			}
		}
	}
}

// narrowAgain bisects a line for a step whose difference an earlier job has proved, and adds what
// it finds to t.steps. If it runs out of time or an end no longer runs, the step stays confirmed,
// with its earlier figures. It reports false if it added nothing, because the line does not have
// the difference.
func (t *tracer) narrowAgain(line Line, step Step) bool {
	first := len(t.steps)
	if len(line) == 2 {
		t.trace(line, comparison{keys: keysOf(step.Changes)})
	} else {
		t.traceLeads(line, t.recheckLeads(line, step.Changes))
	}
	for i := first; i < len(t.steps); i++ {
		if found := &t.steps[i]; found.Unfinished {
			found.Confirmed, found.Before, found.After, found.Changes = true, step.Before, step.After, step.Changes
		}
	}
	if len(t.steps) == first && (t.stopped != nil || t.unusable(line.first()) || t.unusable(line.last())) {
		step.From, step.To, step.Unfinished = line.first(), line.last(), t.stopped != nil
		t.steps = append(t.steps, step)
	}
	return len(t.steps) > first
}

// recheckLeads returns those changes of an earlier job that this machine shows too, as leads. It
// runs each end of the line once, unless it has been run. If every difference is within half of its
// earlier size, that is enough; otherwise the ends get a full comparison.
func (t *tracer) recheckLeads(line Line, earlier []Change) []Change {
	for _, end := range []history.Hash{line.first(), line.last()} {
		if !t.succeeded[end] {
			t.run(Request{Commit: end, Purpose: Bisecting, Suspects: len(line) - 1, RunsLeft: 2 * typicalComparison})
		}
	}
	var leads []Change
	for _, lead := range earlier {
		s := t.series[lead.Key]
		if s == nil {
			continue
		}
		d, measured := s.difference(line.first(), line.last(), 0, s.noise(t.threshold))
		if ratio := d.Mean / lead.Difference.Mean; !measured || ratio < 0.5 || ratio > 1.5 {
			again := t.compareEnds(line, comparison{keys: keysOf(earlier), goal: suggested, purpose: Comparing})
			return withEvidence(again, suggested)
		}
		lead.evidence = suggested
		leads = append(leads, lead)
	}
	return leads
}
