package finding

import (
	"cmp"
	"math"
	"slices"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/window"
)

// Observations are what one job found out.
type Observations struct {
	Head history.Hash
	// Changes are findings without an ID, oldest first. Those that were proved have ConfirmedAt set.
	Changes []*Finding
	// Complete says that the job finished all its searches, including those of unfinished findings.
	Complete bool
	// HeadRuns says that head gave results, which fixes every failure. Repair is the first commit
	// that ran again, or nil if that is not known.
	HeadRuns bool
	Repair   *window.Summary
	// Threshold is the smallest change that counts; 0.05 is 5%.
	Threshold float64
	// Position returns a commit's index on head's first-parent line, where the window's edge is 0.
	// Older commits give -1.
	Position func(history.Hash) int
}

// Update returns copies of the earlier findings in their order, updated with a job's observations,
// followed by the new ones with their IDs. It marks regressions and failures as fixed, and
// withdraws an unfinished finding that the job looked for and did not find. It does not change its
// arguments.
func Update(earlier []*Finding, seen Observations) []*Finding {
	var all []*Finding
	for _, f := range earlier {
		all = append(all, f.Clone())
	}
	seenAgain := map[*Finding]bool{}
	for _, change := range seen.Changes {
		change = change.Clone()
		i := slices.IndexFunc(all, func(f *Finding) bool { return !seenAgain[f] && isSame(f, change, seen.Position) })
		newlyConfirmed := change.IsConfirmed()
		if i < 0 {
			change.ID = unusedID(all, change)
			all, i = append(all, change), len(all)
		} else {
			newlyConfirmed = all[i].mergeEvidence(change)
		}
		if newlyConfirmed {
			creditImprovements(all, all[i], seen)
		}
		seenAgain[all[i]] = true
	}
	for _, f := range all {
		switch {
		case f.Kind == Failure && seen.HeadRuns && !f.IsFixed():
			f.FixedAt, f.FixedBy, f.Unfinished = seen.Head, seen.Repair, false
		case f.Unfinished && !seenAgain[f] && seen.Position(f.From) < 0:
			// The window has moved past it, so no job can go on with it.
			f.Unfinished, f.Withdrawn = false, !f.IsConfirmed()
		case f.Unfinished && !seenAgain[f] && seen.Complete:
			f.Unfinished, f.Withdrawn = false, true
		}
	}
	return all
}

// isSame reports whether a job's change is the earlier finding f, seen again or narrowed. They must
// have the same culprit or, if either has none, overlapping ranges and a metric that moved the same
// way. For two failures, the overlap is enough.
func isSame(f, change *Finding, position func(history.Hash) int) bool {
	switch {
	case f.Withdrawn || (f.Kind == Failure) != (change.Kind == Failure):
		return false
	case f.Culprit != nil && change.Culprit != nil:
		return f.Culprit.Hash == change.Culprit.Hash
	}
	overlap := position(f.From) < position(change.To) && position(change.From) < position(f.To)
	return overlap && (f.Kind == Failure || slices.ContainsFunc(change.Metrics, func(m Metric) bool {
		known := f.findMetric(m)
		return known != nil && known.Size*m.Size > 0
	}))
}

// unusedID returns an ID for a change that no other finding has.
func unusedID(all []*Finding, change *Finding) string {
	id := newID(change)
	for slices.ContainsFunc(all, func(f *Finding) bool { return f.ID == id }) {
		id = newID(&Finding{Benchmark: id})
	}
	return id
}

// mergeEvidence updates f with a later job's observation of the same change. If both have a
// culprit, f only gains the metrics that it lacked. Otherwise the observation replaces f's range,
// suspects and metrics, unless that would lose a culprit or a confirmation. It reports whether f
// was confirmed for the first time.
func (f *Finding) mergeEvidence(change *Finding) (newlyConfirmed bool) {
	wasConfirmed := f.IsConfirmed()
	switch {
	case f.Culprit != nil && change.Culprit != nil:
		for _, m := range change.Metrics {
			if f.findMetric(m) == nil {
				f.Metrics = append(f.Metrics, m)
			}
		}
	case f.Culprit != nil || wasConfirmed && !change.IsConfirmed():
		return false
	default:
		f.From, f.To, f.Before, f.After = change.From, change.To, change.Before, change.After
		f.Culprit, f.Suspects, f.Metrics, f.Unfinished = change.Culprit, change.Suspects, change.Metrics, change.Unfinished
		f.ConfirmedAt = cmp.Or(f.ConfirmedAt, change.ConfirmedAt)
	}
	if f.Kind != Failure {
		f.Kind = KindOf(f.Metrics)
	}
	return !wasConfirmed && f.IsConfirmed()
}

// KindOf returns Regression if any of the metrics got worse, and otherwise Improvement.
func KindOf(metrics []Metric) Kind {
	if slices.ContainsFunc(metrics, func(m Metric) bool { return m.Size > 0 }) {
		return Regression
	}
	return Improvement
}

// findMetric returns f's entry for the same metric as other, or nil. The printed name and the kind
// of unit are enough to match, since another machine can change a key, as by its number of
// processors.
func (f *Finding) findMetric(other Metric) *Metric {
	i := slices.IndexFunc(f.Metrics, func(m Metric) bool {
		return m.Key == other.Key || m.Metric == other.Metric && measure.DimensionOf(m.Unit) == measure.DimensionOf(other.Unit)
	})
	if i >= 0 {
		return &f.Metrics[i]
	}
	return nil
}

// creditImprovements counts the improvements in a newly confirmed change towards the recovery of
// older, unfixed regressions in the same metrics. A regression whose metrics have all recovered is
// marked as fixed by the change's culprit.
func creditImprovements(all []*Finding, change *Finding, seen Observations) {
	standing := slices.DeleteFunc(slices.Clone(all), func(f *Finding) bool {
		return !f.IsUnfixedRegression() || seen.Position(f.To) >= seen.Position(change.To)
	})
	for _, m := range change.Metrics {
		if m.Size < 0 {
			credit(standing, m, math.Log1p(seen.Threshold))
		}
	}
	for _, f := range standing {
		if !slices.ContainsFunc(f.Metrics, func(m Metric) bool { return m.Recovered < m.Size }) {
			f.FixedAt, f.FixedBy, f.Unfinished = seen.Head, change.Culprit, false
		}
	}
}

// credit divides one metric's improvement among the regressions of that metric, by adding to their
// Recovered fields. It starts with the regression that is closest in size. One counts as fully
// recovered when over half of it is gone, and the rest is under the threshold plus the noise of the
// two measurements.
func credit(regressions []*Finding, improvement Metric, threshold float64) {
	gain := -improvement.Size
	var losses []*Metric
	for _, f := range regressions {
		if m := f.findMetric(improvement); m != nil && m.Recovered < m.Size {
			losses = append(losses, m)
		}
	}
	distance := func(m *Metric) float64 { return math.Abs(m.Size - m.Recovered - gain) }
	slices.SortStableFunc(losses, func(a, b *Metric) int { return cmp.Compare(distance(a), distance(b)) })
	for _, m := range losses {
		spent := min(gain, m.Size-m.Recovered)
		m.Recovered += spent
		tolerance := threshold + 2*math.Hypot(m.StdErr, improvement.StdErr)
		if m.Size-m.Recovered < min(tolerance, m.Size/2) {
			m.Recovered = m.Size
		}
		gain -= spent
		if gain < threshold {
			return
		}
	}
}
