// Package k6 reads k6's end-of-test summary, from --summary-export or from a handleSummary function
// that saves its argument as JSON. It may import format and the layers below results.
package k6

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/results/format"
)

// Format is the entry for the registry.
var Format = format.Format{
	Title:           "k6",
	NewObjectReader: format.EachObject(readSummary),
	JSONKeys:        []string{`"root_group"`, `"p(95)"`, `"p(90)"`, `"summaryTrendStats"`, `"data_received"`},
}

func readSummary(out *format.Output, document format.Object) bool {
	metrics := document["metrics"].Object()
	if metrics == nil || !document.Has("root_group") && !metrics.Has("data_received") && !metrics.Has("http_req_duration") && !metrics.Has("iteration_duration") {
		return false
	}
	out.Claim("k6")
	for _, name := range metrics.Keys() {
		readMetric(out, name, metrics[name].Object())
	}
	return true
}

var (
	// --summary-export does not say which trends are times, so those of k6 itself are known by name.
	builtInTime = regexp.MustCompile(`^(?:http_req_\w+|(?:iteration|group|grpc_req|ws_session)_duration|ws_connecting|ws_ping|` +
		`browser_http_req_duration|browser_web_vital_(?:fcp|fid|inp|lcp|ttfb))$`)
	// The minimum and the maximum are single events, and are not read.
	trendStatistic = regexp.MustCompile(`^(?:avg|med|p\([\d.]+\))$`)
	counterUnits   = map[string]string{
		"http_reqs": "req/s", "grpc_reqs": "req/s", "iterations": "iter/s", "data_sent": "B/s", "data_received": "B/s",
		"browser_data_sent": "B/s", "browser_data_received": "B/s",
	}
	wantedEvents = regexp.MustCompile(`^(?:checks|ws_|grpc_streams)|(?:^|[^n])(?i:succe|completed)`)
	contentUnits = map[string]string{"time": "ms", "data": "B"}
)

// readMetric adds the figures of one k6 metric: a rate, a counter, a gauge or a trend. It tells the
// type from the keys of the values, because --summary-export does not name it. The maximum number
// of virtual users becomes a workload fact.
func readMetric(out *format.Output, name string, metric format.Object) {
	base, _, _ := strings.Cut(name, "{") // without the tags of a submetric
	values, unit := metric, contentUnits[metric["contains"].Text()]
	if metric.Has("values") {
		values = metric["values"].Object()
	}
	switch {
	case base == "vus": // the number at the last moment
	case base == "vus_max":
		out.Run("").AddWorkloadFact("vus_max", values["max"].Text())
	case values.Has("passes"):
		readRate(out, name, base, values)
	case values.Has("rate"): // a counter
		out.Add(measure.Metric{Name: name, Unit: cmp.Or(counterUnits[base], unit+"/s"), Better: directionOfCount(base), Value: values["rate"].Float()})
	case values.Has("value"): // a gauge
		out.Add(measure.Metric{Name: name, Unit: unit, Better: format.GuessDirection(base, unit), Value: values["value"].Float()})
	default:
		if builtInTime.MatchString(base) {
			unit = "ms"
		}
		readTrend(out, measure.Metric{Name: name, Unit: unit, Better: format.GuessDirection(base, unit)}, values)
	}
}

// directionOfCount says whether more of the counted events is better. A script can count anything,
// so its own counters have a direction only if their names show one.
func directionOfCount(name string) measure.Direction {
	switch {
	case format.IsErrorName(name):
		return measure.Lower
	case counterUnits[name] != "" || wantedEvents.MatchString(name):
		return measure.Higher
	}
	return format.GuessDirection(name, "")
}

// readRate adds a k6 rate: the percentage of values that were true. For http_req_failed those are
// the failures, and if every request failed it warns and marks the run as failed.
func readRate(out *format.Output, name, base string, values format.Object) {
	yes, no := values["passes"].Float(), values["fails"].Float()
	if yes+no == 0 { // a threshold on a tag that never occurred
		return
	}
	out.Add(measure.Metric{Name: name, Unit: "%", Better: directionOfCount(base), Value: 100 * yes / (yes + no)})
	if name == "http_req_failed" && no == 0 {
		out.Warnf("no request succeeded, so its figures may mislead")
		out.Run("").Fail()
	}
}

// readTrend adds a metric for each statistic of a trend, such as its mean or a percentile.
func readTrend(out *format.Output, template measure.Metric, values format.Object) {
	// A submetric that never occurred is all zeros. Other trends can truly be 0, as TLS is over plain HTTP.
	if strings.Contains(template.Name, "{") && values["max"].Text() == "0" {
		out.WarnLeftOut(template.Name, "it has no values")
		return
	}
	for _, statistic := range values.Keys() {
		if trendStatistic.MatchString(statistic) {
			m := template
			m.Name, m.Value = m.Name+" "+statistic, values[statistic].Float()
			out.Add(m)
		}
	}
}
