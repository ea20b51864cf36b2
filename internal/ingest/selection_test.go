package ingest

import "testing"

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, name string
		want       bool
	}{
		{"ttft", "mean_ttft_ms", false},
		{"*ttft*", "serving/mean_ttft_ms", true},
		{"suite*b", "suite/a/b", true},
		{"mean_ttft_ms", "serving/mean_ttft_ms", true},
		{"BenchmarkEncode", "BenchmarkEncode (codec)", true},
		{"BenchmarkEncode", "BenchmarkEncode B/op (codec)", false},
		{"s?", "s17", false},
		{"s1[5-7]", "s17", true},
		{"s1[!5-7]", "s17", false},
		{"test_read[big]", "test_read[big]", true},
		{"a.b", "axb", false},
		{"[z-a]([", "[z-a]([", true},
	} {
		if got := compileGlobs([]string{c.glob}).match([]string{c.name}); got != c.want {
			t.Errorf("%q on %q: got %v", c.glob, c.name, got)
		}
	}
}
