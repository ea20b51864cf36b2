package format

import (
	"testing"

	"github.com/perfprune/perfprune/internal/measure"
)

func TestGuessDirection(t *testing.T) {
	for _, c := range []struct {
		name, unit string
		want       measure.Direction
	}{
		{"throughput_test", "ms", measure.Lower}, {"latency_test", "req/s", measure.Higher}, {"x", "errors/s", measure.Lower}, {"x", "MiB", measure.Lower},
		{"p99Latency", "", measure.Lower}, {"tokens_per_second", "", measure.Higher}, {"errors_per_sec", "", measure.Lower}, {"Decode QPS", "", measure.Higher},
		{"timeline", "", measure.Unknown}, {"memory bandwidth", "", measure.Unknown}, {"score", "%", measure.Unknown},
	} {
		if got := GuessDirection(c.name, c.unit); got != c.want {
			t.Errorf("GuessDirection(%q, %q) = %v, want %v", c.name, c.unit, got, c.want)
		}
	}
}
