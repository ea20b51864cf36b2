// Package arith has the arithmetic that the readers of results and the rules share. It imports
// only the standard library.
package arith

import (
	"math"
	"slices"
)

// Finite reports whether v is neither NaN nor infinite.
func Finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Median leaves values as they are. There must be at least one. It does not overflow.
func Median(values []float64) float64 {
	sorted := slices.Clone(values)
	slices.Sort(sorted)
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}
