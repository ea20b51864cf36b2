package attributereport

import (
	"fmt"
	"strings"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
)

// chart is one metric's values around a change. Its coordinates run from 0 to 100 both ways, and
// the page stretches them.
type chart struct {
	Metric, Delta, State, Levels, Parts string
	Worse                               bool

	Line, Dots, OffScale, LevelLines string // SVG paths
	Window, Step                     *band
	High, Low, First, Last           string // labels of the axes
	Columns                          []column

	from, count int
	scale       scale
}

// band is a vertical strip of the chart.
type band struct{ X, Width string }

// column is the strip around one point, with the label that is shown when the mouse is over it.
type column struct {
	band
	Label string
}

// chartWidth is the most points that the chart of a change has.
const chartWidth = 80

func changeChart(c attribute.Change) chart {
	from, to := around(c.At, len(c.Points), chartWidth)
	ch := newChart(c.Shift, changeState(c), c.Points, from, to)
	ch.Levels, ch.Parts, ch.Step = levelsWithNote(c.Shift, latestLevel(c)), partsMoved(c), ch.between(float64(c.At-1), float64(c.At))
	ch.LevelLines = ch.segment(max(from, c.From), c.At, c.Before, c.Before) + ch.segment(c.At, min(to, c.To), c.After, c.After)
	return ch
}

func driftChart(d attribute.Drift) chart {
	ch := newChart(d.Shift, shiftState(d.Shift), d.Points, max(0, d.From-chartWidth/8), min(len(d.Points), d.To+chartWidth/8))
	ch.Levels, ch.LevelLines = levelsWithNote(d.Shift, driftSpan(d)), ch.segment(d.From, d.To, d.Before, d.After)
	return ch
}

// newChart lays out the points all[from:to] as SVG paths.
func newChart(s attribute.Shift, state string, all []attribute.Point, from, to int) chart {
	points := all[from:to]
	ch := chart{
		Metric: report.Plain(s.Metric), Delta: delta(s), State: state, Levels: levels(s), Worse: s.Worse,
		First: pointLabel(points[0]), Last: pointLabel(points[len(points)-1]),
		from: from, count: len(points), scale: newScale(points, s, 1.5),
	}
	ch.Low, ch.High, _ = strings.Cut(levels(attribute.Shift{Unit: s.Unit, Before: ch.scale.low, After: ch.scale.high}), " → ")
	var line, dots, offScale strings.Builder
	for i, p := range points {
		at := float64(from + i)
		xy := fmt.Sprintf("%.2f %.1f", ch.x(at), ch.y(p.Value))
		line.WriteString(" " + xy)
		if p.Value < ch.scale.low || p.Value > ch.scale.high {
			offScale.WriteString("M" + xy + "h0")
		} else {
			dots.WriteString("M" + xy + "h0")
		}
		if p.Recent && ch.Window == nil {
			ch.Window = ch.between(at-0.5, float64(to)-0.5)
		}
		if len(points) <= chartWidth {
			ch.Columns = append(ch.Columns, column{*ch.between(at-0.5, at+0.5), pointLabel(p) + ": " + report.Amount(p.Value, s.Unit, 4)})
		}
	}
	ch.Line, ch.Dots, ch.OffScale = "M"+line.String(), dots.String(), offScale.String()
	return ch
}

func (ch chart) x(index float64) float64 {
	return (index - float64(ch.from) + 0.5) / float64(ch.count) * 100
}

func (ch chart) y(value float64) float64 { return 93 - 86*ch.scale.fraction(value) }

// between returns the strip between two point indexes, which may be fractional.
func (ch chart) between(left, right float64) *band {
	return &band{fmt.Sprintf("%.2f", ch.x(left)), fmt.Sprintf("%.2f", ch.x(right)-ch.x(left))}
}

// segment returns the SVG path of a straight line over the points [from, to), from the value start
// to the value end.
func (ch chart) segment(from, to int, start, end float64) string {
	return fmt.Sprintf("M%.2f %.1fL%.2f %.1f", ch.x(float64(from)-0.4), ch.y(start), ch.x(float64(to)-0.6), ch.y(end))
}

func pointLabel(p attribute.Point) string {
	if p.MergedAt.IsZero() {
		return p.Hash.Short()[:7]
	}
	return report.Day(p.MergedAt) + " " + p.Hash.Short()[:7]
}
