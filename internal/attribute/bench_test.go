package attribute

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/testkit"
)

// BenchmarkRun has 100 metrics, each with 2% of noise and a step in every 500 commits.
func BenchmarkRun(b *testing.B) {
	for _, commits := range []int{1000, 10000} {
		b.Run(fmt.Sprint(commits), func(b *testing.B) {
			l, random := newLab(b, ""), rand.New(rand.NewPCG(1, 1))
			for i := range commits {
				metrics := make([]measure.Metric, 100)
				for k := range metrics {
					level := 100 + 20*float64((i+5*k)/500%2)
					metrics[k] = timing(fmt.Sprint("m", k), level*math.Exp(0.02*random.NormFloat64()))
				}
				l.commit(fmt.Sprint(i), testkit.Write("file", fmt.Sprint(i)))
				l.record(fmt.Sprint(i), metrics...)
			}
			l.Git("repack", "-adq")
			for b.Loop() {
				l.run()
			}
		})
	}
}
