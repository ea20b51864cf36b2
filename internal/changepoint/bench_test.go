package changepoint

import (
	"fmt"
	"math"
	"testing"
)

func BenchmarkDetect(b *testing.B) {
	for _, c := range []struct {
		name  string
		level func(i, n int) float64
	}{
		{"quiet", func(int, int) float64 { return 100 }},
		{"three-steps", func(i, n int) float64 { return 100 + 20*float64(4*i/n) }},
		{"step-every-100", func(i, _ int) float64 { return 100 + 20*float64(i/100%3) }},
		{"drift", func(i, n int) float64 { return 100 * math.Exp(float64(i)/float64(n)) }},
	} {
		for _, n := range []int{80, 1000, 10000} {
			points := measure(1, n, func(i int) float64 { return c.level(i, n) }, spiky)
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				for b.Loop() {
					detect(points, 0.05)
				}
			})
		}
	}
}
