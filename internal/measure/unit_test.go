package measure

import "testing"

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		from, to string
		want     float64 // for 3; 0 if they do not compare
	}{
		{"ms", "ns", 3e6}, {"ns/iter", "ms", 3e-6}, {"µs", "US", 3}, {"μs/op", "microseconds", 3}, {"min", "sec", 180},
		{"KiB", "bytes", 3072}, {"GB", "MB", 3000}, {"B/op", "B", 3}, {"Mbps", "kB/s", 375}, {"MBps", "Mb/s", 24},
		{"ops/ms", "iter/sec", 3000}, {"Hz", "/s", 3}, {"tok/s", "tokens per second", 3}, {"rps", "requests/min", 180},
		{"ms/token", "µs/token", 3000}, {"points", "Points", 3},
		{"ms", "B", 0}, {"ms", "", 0}, {"ms", "ops/s", 0}, {"tok/s", "req/s", 0}, {"ms", "ms/token", 0},
	} {
		if got, ok := Convert(3, c.from, c.to); got != c.want || ok != (c.want != 0) {
			t.Errorf("Convert(3, %q, %q) = %v, %v; want %v", c.from, c.to, got, ok, c.want)
		}
	}
}
