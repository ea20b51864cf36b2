package format

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
)

var (
	// errorWords name events of which fewer is better, even as a rate.
	errorWords = strings.Fields("error errors fail fails failure failures failed miss misses timeouts retries dropped alloc allocs gc")
	costWords  = strings.Fields("latency latencies time duration elapsed delay overhead ttft tpot itl e2el " +
		"memory mem rss allocations cycles instructions loss ns us ms sec seconds")
	gainWords = strings.Fields("throughput goodput bandwidth qps rps tps fps iops flops gflops tflops speedup accuracy")

	wordPattern = regexp.MustCompile(`[A-Z]?[a-z][a-z0-9]*|[A-Z][A-Z0-9]*`)
	ratePattern = regexp.MustCompile(`(?i)(?:per[_ -]|/)s(?:ec|econd)?(?:$|[^a-z])`)
)

// GuessDirection infers whether lower or higher is better from a metric's unit or, failing that,
// from the words of its name. It returns measure.Unknown if neither decides it.
func GuessDirection(name, unit string) measure.Direction {
	switch d := measure.DimensionOf(unit); {
	case d.Per == measure.Seconds && slices.Contains(errorWords, d.Of):
		return measure.Lower
	case d.Per == measure.Seconds:
		return measure.Higher
	case d.Of == measure.Seconds || d.Of == measure.Bytes || strings.HasSuffix(unit, "/op") || strings.HasSuffix(unit, "/iter"):
		return measure.Lower
	}
	words := name + " " + unit
	fault := IsErrorName(words)
	if IsRateName(name) && !fault {
		return measure.Higher
	}
	switch cost, gain := fault || hasWord(words, costWords), hasWord(words, gainWords); {
	case cost && !gain:
		return measure.Lower
	case gain && !cost:
		return measure.Higher
	}
	return measure.Unknown
}

// IsRateName reports whether a name says "per second", as tokens_per_sec does.
func IsRateName(name string) bool { return ratePattern.MatchString(name) }

// IsErrorName reports whether a name has a word for unwanted events, such as "errors" or "dropped".
func IsErrorName(name string) bool { return hasWord(name, errorWords) }

func hasWord(text string, list []string) bool {
	return slices.ContainsFunc(wordPattern.FindAllString(text, -1), func(word string) bool {
		return slices.Contains(list, strings.ToLower(word))
	})
}
