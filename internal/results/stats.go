package results

import (
	"math"

	"github.com/aclements/go-moremath/stats"
)

func mean(values []float64) float64 { return stats.Mean(values) }

// spreadOf returns the standard deviation of n samples whose mean has a confidence interval that
// reaches this far to either side.
func spreadOf(halfWidth, confidence float64, n int) float64 {
	t := stats.InvCDF(stats.TDist{V: float64(min(n-1, 1000))})((1 + confidence) / 2)
	return halfWidth / t * math.Sqrt(float64(n))
}
