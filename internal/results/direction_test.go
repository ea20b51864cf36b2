package results

import "testing"

func TestGuessDirection(t *testing.T) {
	for _, c := range []struct {
		name, unit string
		want       Direction
	}{
		{"throughput_test", "ms", Lower}, {"latency_test", "req/s", Higher}, {"x", "errors/s", Lower}, {"x", "MiB", Lower},
		{"p99Latency", "", Lower}, {"tokens_per_second", "", Higher}, {"errors_per_sec", "", Lower}, {"Decode QPS", "", Higher},
		{"timeline", "", Unknown}, {"memory bandwidth", "", Unknown}, {"score", "%", Unknown},
	} {
		if got := guessDirection(c.name, c.unit); got != c.want {
			t.Errorf("guessDirection(%q, %q) = %v, want %v", c.name, c.unit, got, c.want)
		}
	}
}
