package changepoint

import (
	"math"
	"slices"
)

// switchesBackAndForth reports whether the boundary before segments[i] is just one of many switches
// between the same two levels. That takes at least fewest switches nearby, few points between the
// levels, and a pattern of switching that is the same on both sides. The last is a likelihood-ratio
// test of one two-state Markov chain against two.
func (t trace) switchesBackAndForth(segments []segment, i int, fewest float64) bool {
	at, low, high := segments[i].from, segments[i-1].last(), segments[i].first()
	if low == high {
		return false
	}
	share := func(x float64) float64 { return (x - low) / (high - low) }
	isAtEither := func(g segment) bool {
		return min(math.Abs(share(g.level)), math.Abs(share(g.level)-1)) < levelTolerance
	}
	first, last := i-1, i
	for first > 0 && segments[first].from > at-nearbyPoints && isAtEither(segments[first-1]) {
		first--
	}
	for last+1 < len(segments) && segments[last].to < at+nearbyPoints && isAtEither(segments[last+1]) {
		last++
	}
	nearby := span{max(segments[first].from, at-nearbyPoints), min(segments[last].to, at+nearbyPoints)}

	var visits, exits [2][2]float64 // by side of the boundary, then by level
	var switches, between float64
	previous := -1
	for k := nearby.from; k < nearby.to; k++ {
		s := share(t.x[k])
		if levelTolerance < s && s < 1-levelTolerance {
			between++
			continue
		}
		level, side := oneIf(s > 0.5), oneIf(k >= at)
		if previous >= 0 {
			visits[side][previous]++
			if level != previous {
				exits[side][previous]++
				switches++
			}
		}
		previous = level
	}
	change := 0.0
	for level := range 2 {
		change += gTest(exits[0][level], visits[0][level], exits[1][level], visits[1][level])
	}
	return switches >= fewest && switches*longestStreak >= float64(nearby.len()) && between < switches && change < strongEvidence
}

// switchesAmongSeveralLevels is switchesBackAndForth for a pool with more than two kinds of machine.
// The boundary must be one of many nearby, between two short segments. The new level must also occur
// before it and the old level after it, except on a side that one long streak could fill.
func (t trace) switchesAmongSeveralLevels(segments []segment, i int) bool {
	left, right := segments[i-1], segments[i]
	nearby := span{max(0, right.from-nearbyPoints), min(len(t.x), right.from+nearbyPoints)}
	first, last := i, i
	for first > 0 && segments[first-1].from > nearby.from {
		first--
	}
	for last+1 < len(segments) && segments[last+1].from < nearby.to {
		last++
	}
	switches := last - first + 1
	if switches < machineSwitches || switches*longestStreak < nearby.len() || max(left.len(), right.len()) > 2*longestStreak {
		return false
	}
	tolerance := levelTolerance * math.Abs(right.first()-left.last())
	occursIn := func(level float64, p span) bool {
		return slices.ContainsFunc(p.of(t.x), func(x float64) bool { return math.Abs(x-level) < tolerance })
	}
	before, after := span{nearby.from, right.from}, span{right.from, nearby.to}
	seenBefore, seenAfter := occursIn(right.first(), before), occursIn(left.last(), after)
	return (seenBefore || seenAfter) && (seenBefore || before.len() < 2*longestStreak) && (seenAfter || after.len() < 2*longestStreak)
}

// isRounding reports whether the boundary before segments[i] is a value that flips back and forth
// by one unit of its last decimal digit.
func (t trace) isRounding(segments []segment, i int) bool {
	const fewestFlips = 3 // two are a regression and its fix
	return t.isOneUnit(segments[i-1], segments[i]) && t.switchesBackAndForth(segments, i, fewestFlips)
}

// mayBeRounding reports whether a step is too new to tell from rounding: it is one unit of the last
// digit, back to a value that the series has had, and few points follow it.
func (t trace) mayBeRounding(left, right segment) bool {
	if right.to < len(t.x) || right.len() >= minPoints || !t.isOneUnit(left, right) {
		return false
	}
	earlier, newest := span{0, right.from}.tail(nearbyPoints), t.Points[right.to-1].Value
	return slices.ContainsFunc(t.Points[earlier.from:earlier.to], func(p Point) bool { return p.Value == newest })
}

// isOneUnit reports whether the values of two segments, as they were written, lie one unit of their
// last decimal digit apart.
func (t trace) isOneUnit(left, right segment) bool {
	const slack = 1e-6 // for binary fractions
	near := span{left.tail(nearbyPoints).from, right.head(nearbyPoints).to}
	asWritten := trace{Series: t.Series}
	before, after := asWritten.medianValue(span{near.from, left.to}), asWritten.medianValue(span{right.from, near.to})
	if before == after || min(before, after) <= 0 {
		return false
	}
	// Rounding up allows for the median of an even number of values, which may lie half a unit off.
	unit := math.Pow(10, math.Ceil(math.Log10(math.Abs(after-before))-slack))
	return unit <= 1 && !slices.ContainsFunc(t.Points[near.from:near.to], func(p Point) bool {
		return math.Abs(p.Value/unit-math.Round(p.Value/unit)) > slack
	})
}

// joinWhere joins each segment i for which join(i) holds to the one before it.
func (t trace) joinWhere(segments []segment, join func(i int) bool) (out []segment) {
	for from := 0; from < len(segments); {
		to := from + 1
		for to < len(segments) && join(to) {
			to++
		}
		if to == from+1 {
			out = append(out, segments[from])
		} else {
			out = append(out, t.flat(span{segments[from].from, segments[to-1].to}))
		}
		from = to
	}
	return out
}
