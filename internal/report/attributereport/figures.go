package attributereport

import (
	"math"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
)

func direction(s attribute.Shift) string {
	if s.Worse {
		return "regression"
	}
	return "improvement"
}

func delta(s attribute.Shift) string { return report.Delta(s.Before, s.After) }

func levels(s attribute.Shift) string { return report.Levels(s.Before, s.After, s.Unit) }

// latestLevel returns a note such as "now 12 ms" if the metric has changed again since c, or its
// last value and date if it is retired. Otherwise it returns "".
func latestLevel(c attribute.Change) string {
	switch latest := report.Amount(c.Latest, c.Unit, 3); {
	case c.Retired:
		return "last seen at " + latest + " on " + report.Day(c.Points[len(c.Points)-1].MergedAt)
	case c.To < len(c.Points):
		return "now " + latest
	}
	return ""
}

// levelsWithNote returns a shift's levels, followed by the note if there is one.
func levelsWithNote(s attribute.Shift, note string) string {
	return strings.TrimSuffix(levels(s)+", "+note, ", ")
}

// around returns the range [from, to) of up to width out of n points, with index at as near to its
// middle as the ends allow.
func around(at, n, width int) (from, to int) {
	from = max(0, min(at-width/2, n-width))
	return from, min(n, from+width)
}

// sparkWidth is the most points that a sparkline has.
const sparkWidth = 24

// changeSpark returns the sparkline of a change in two halves: before it and after it.
func changeSpark(c attribute.Change) (before, after string) {
	from, to := around(c.At, len(c.Points), sparkWidth)
	bars := sparkline(c.Points[from:to], c.Shift)
	return string(bars[:c.At-from]), string(bars[c.At-from:])
}

// driftSpark returns the sparkline of a whole drift, from evenly spaced points.
func driftSpark(d attribute.Drift) string {
	points := make([]attribute.Point, min(sparkWidth, d.To-d.From))
	for i := range points {
		points[i] = d.Points[d.From+i*(d.To-d.From-1)/max(1, len(points)-1)]
	}
	return string(sparkline(points, d.Shift))
}

func sparkline(points []attribute.Point, s attribute.Shift) []rune {
	blocks := []rune("▁▂▃▄▅▆▇█")
	scale := newScale(points, s, 0.5)
	return report.Map(points, func(p attribute.Point) rune {
		return blocks[int(math.Round(scale.fraction(p.Value)*float64(len(blocks)-1)))]
	})
}

// scale is the range of values that a picture shows.
type scale struct{ low, high float64 }

// newScale returns the range of values to draw for some points. So that outliers do not flatten the
// shift, the highest and lowest 5% of values are left off the scale if they lie more than margin
// times the shift's size beyond its levels.
func newScale(points []attribute.Point, s attribute.Shift, margin float64) scale {
	values := append(report.Map(points, func(p attribute.Point) float64 { return p.Value }), s.Before, s.After)
	slices.Sort(values)
	last, outliers := len(values)-1, (len(values)+19)/20
	low, high := min(s.Before, s.After), max(s.Before, s.After)
	low, high = low-margin*(high-low), high+margin*(high-low)
	return scale{max(values[0], min(low, values[outliers])), min(values[last], max(high, values[last-outliers]))}
}

// fraction returns a value's position on the scale, from 0 at the low end to 1 at the high end.
func (s scale) fraction(value float64) float64 {
	if share := (value/2 - s.low/2) / (s.high/2 - s.low/2); share > 0 {
		return min(share, 1)
	}
	return 0
}
