package results

import (
	"math"
	"slices"

	"github.com/aclements/go-moremath/stats"
)

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2
}

func mean(values []float64) float64 { return stats.Mean(values) }

// spreadOf returns the standard deviation of n samples whose mean has a confidence interval that
// reaches this far to either side.
func spreadOf(halfWidth, confidence float64, n int) float64 {
	t := stats.InvCDF(stats.TDist{V: float64(min(n-1, 1000))})((1 + confidence) / 2)
	return halfWidth / t * math.Sqrt(float64(n))
}
