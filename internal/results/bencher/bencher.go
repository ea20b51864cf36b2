// Package bencher reads the Bencher Metric Format: {"benchmark": {"measure": {"value": 1.5}}}. It
// may import format and the layers below results.
package bencher

import (
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "Bencher Metric Format",
	NewObjectReader: format.EachObject(read),
	JSONKeys:        []string{`"value"`},
}

var (
	// The file has no units. These are those of Bencher's built-in measures, by slug.
	units = map[string]string{
		"latency": "ns", "throughput": "ops/s", "build-time": "s", "file-size": "B", "allocated": "B",
		"instructions": "instructions", "estimated-cycles": "cycles",
	}
	// costs matches the built-in measures that count work, and whose names do not show a direction.
	costs = regexp.MustCompile(`-(?:accesses|collects|bytes|blocks)$`)
)

// read adds the document's metrics and reports true only if all of it has the form of this format,
// with at least one number.
func read(out *format.Output, document format.Object) bool {
	var metrics []measure.Metric
	for _, benchmark := range document.Keys() {
		measures := document[benchmark].Object()
		if measures == nil {
			return false
		}
		for _, name := range measures.Keys() {
			figures := measures[name].Object()
			if !isMetric(figures) {
				return false
			}
			metrics = append(metrics, newMetric(benchmark, name, figures["value"].Float()))
		}
	}
	if !slices.ContainsFunc(metrics, func(m measure.Metric) bool { return arith.Finite(m.Value) }) {
		return false
	}
	out.Claim("bencher")
	for _, m := range metrics {
		out.Add(m)
	}
	return true
}

// isMetric reports whether an object has a "value" and no keys other than its bounds. The test is
// strict, because nothing else identifies the format. The bounds are not read, since they can be a
// range, a deviation or an interval.
func isMetric(figures format.Object) bool {
	for key := range figures {
		if !slices.Contains([]string{"value", "lower_value", "upper_value", "lower_bound", "upper_bound"}, key) {
			return false
		}
	}
	return figures.Has("value")
}

func newMetric(benchmark, measureName string, value float64) measure.Metric {
	slug := strings.ReplaceAll(strings.ToLower(measureName), " ", "-") // a measure may be given by name
	m := measure.Metric{Name: benchmark + " " + measureName, Unit: units[slug], Better: format.GuessDirection(slug, units[slug]), Value: value}
	if costs.MatchString(slug) {
		m.Better = measure.Lower
	}
	return m
}
