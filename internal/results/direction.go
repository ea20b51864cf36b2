package results

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
)

var (
	faultWords = strings.Fields("error errors failure failures failed miss misses timeouts dropped alloc allocs gc")
	costWords  = strings.Fields("latency latencies time duration elapsed delay overhead ttft tpot itl e2el " +
		"memory mem rss allocations cycles instructions loss ns us ms sec seconds")
	gainWords = strings.Fields("throughput goodput bandwidth qps rps tps fps iops flops gflops tflops speedup accuracy")

	wordPattern = regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]*|[A-Z][A-Z0-9]*`)
	ratePattern = regexp.MustCompile(`(?i)(?:per[_ -]|/)s(?:ec|econd)?(?:$|[^a-z])`)
)

// guessDirection goes by the unit and, where that says nothing, by the words of the name.
func guessDirection(name, unit string) Direction {
	d := measure.DimensionOf(unit)
	switch {
	case d.Per == measure.Seconds && slices.Contains(faultWords, d.Of):
		return Lower
	case d.Per == measure.Seconds:
		return Higher
	case d.Of == measure.Seconds || d.Of == measure.Bytes || strings.HasSuffix(unit, "/op"):
		return Lower
	}
	words := wordPattern.FindAllString(name+" "+unit, -1)
	has := func(list []string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return slices.Contains(list, strings.ToLower(w)) })
	}
	if ratePattern.MatchString(name) && !has(faultWords) {
		return Higher
	}
	switch cost, gain := has(costWords) || has(faultWords), has(gainWords); {
	case cost && !gain:
		return Lower
	case gain && !cost:
		return Higher
	}
	return Unknown
}
