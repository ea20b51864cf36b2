package attribute

import (
	"slices"

	"github.com/perfprune/perfprune/internal/changepoint"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/stats"
	"github.com/perfprune/perfprune/internal/window"
)

// Comparison is the table of every selected metric at two commits.
type Comparison struct {
	Before, After window.Summary
	// Behind counts the commits of the pull request's base that Before does not contain. They may
	// be the cause of a difference.
	Behind int
	// Rows are in the order of the results.
	Rows []measure.Comparison
}

// compareEnds builds the comparison table for the two commits that commitsToCompare picks, and
// returns nil if it picks none. Noise has each series' relative noise, which gives single values an
// interval.
func compareEnds(t *timeline, all []*series, noise map[*series]float64, threshold float64) *Comparison {
	before, after, ok := t.commitsToCompare()
	if !ok {
		return nil
	}
	c := &Comparison{Before: t.summarize(before), After: t.summarize(after)}
	if t.isUnderTest(after) {
		c.Behind = len(slices.DeleteFunc(t.Only(after, before), t.isUnderTest))
	}
	for _, s := range all {
		old, hasOld := s.pointAt(before)
		changed, hasChanged := s.pointAt(after)
		if !s.selected || !hasOld && !hasChanged {
			continue
		}
		var row measure.Comparison
		switch {
		case !hasOld:
			row = measure.OneSided(0, 0, changed.Value, max(1, changed.Count))
		case !hasChanged:
			row = measure.OneSided(old.Value, max(1, old.Count), 0, 0)
		default:
			row = stats.Compare(sampleOf(old, noise[s]), sampleOf(changed, noise[s]), s.better, threshold)
		}
		row.Metric, row.Unit, row.Direction = s.name, s.unit, s.better
		c.Rows = append(c.Rows, row)
	}
	return c
}

// commitsToCompare picks the two ends of the comparison table: the pull request's newest measured
// commit and its nearest measured ancestor outside it, or else the only two measured commits.
func (t *timeline) commitsToCompare() (before, after int, ok bool) {
	own := slices.DeleteFunc(slices.Clone(t.measured), func(at int) bool { return !t.isUnderTest(at) })
	if len(own) > 0 {
		after = own[len(own)-1]
		ancestors := t.Ancestors(0, after)
		for _, at := range slices.Backward(t.measured) {
			if ancestors.Has(at) && !t.isUnderTest(at) {
				return at, after, true
			}
		}
	}
	if len(t.measured) == 2 {
		return t.measured[0], t.measured[1], true
	}
	return 0, 0, false
}

func sampleOf(p changepoint.Point, noise float64) stats.Sample {
	return stats.Sample{Center: p.Value, Values: p.Samples, Count: p.Count, Spread: p.Spread, Noise: noise}
}
