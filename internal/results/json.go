package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

var (
	jsonStart = regexp.MustCompile(`^(?:\s*//.*\n)*\s*(window\.BENCHMARK_DATA\s*=\s*)?(?:\[\s*(?://.*\s*)*)?\{`)
	// resultKey matches a key that each format has early on, and no listing has.
	resultKey = regexp.MustCompile(`"(?:unit|value|benches|benchmarks|machine_info|num_cpus|primaryMetric|stddev|exit_codes|` +
		`completed|avg_latency|tokens_per_second|Action|\w+_(?:ms|throughput))"\s*:`)
)

// findJSON returns the offset at which JSON results start.
func findJSON(head []byte) (offset int, ok bool) {
	m := jsonStart.FindSubmatchIndex(head)
	if m == nil {
		return 0, false
	}
	if assignmentEnd := m[3]; assignmentEnd > 0 {
		return assignmentEnd, true
	}
	return 0, resultKey.Match(head)
}

// An object is a JSON object whose values are yet to be decoded.
type object map[string]json.RawMessage

func (o object) has(key string) bool { return o[key] != nil }

// text returns a string, number or boolean as written, and "" for anything else.
func (o object) text(key string) string {
	raw := o[key]
	var s string
	if json.Unmarshal(raw, &s) == nil || len(raw) == 0 || raw[0] == '{' || raw[0] == '[' {
		return s
	}
	return string(raw)
}

// number returns NaN for a value that is absent or no number.
func (o object) number(key string) float64 { return parseFloat(strings.Trim(string(o[key]), `"`)) }

// count returns 0 for a value that is absent or no count.
func (o object) count(key string) int {
	if n := o.number(key); n >= 0 && n <= math.MaxInt32 {
		return int(n)
	}
	return 0
}

// numbers returns nil unless the value is an array of nothing but numbers.
func (o object) numbers(key string) []float64 {
	var values []float64
	if strings.Contains(string(o[key]), "null") || json.Unmarshal(o[key], &values) != nil {
		return nil
	}
	return values
}

// child returns nil unless the value is an object.
func (o object) child(key string) object {
	var child object
	if json.Unmarshal(o[key], &child) != nil {
		return nil
	}
	return child
}

// children returns nil unless the value is an array of objects.
func (o object) children(key string) []object {
	var children []object
	if json.Unmarshal(o[key], &children) != nil {
		return nil
	}
	return children
}

func parseFloat(s string) float64 {
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return math.NaN()
	}
	return v
}

// A jsonReader hands each object to the format that it belongs to.
type jsonReader struct {
	*collector
	serving servingRuns
	custom  benchList
	goTest  goEvents
}

func readJSON(c *collector, r io.Reader) error {
	objects := objectScanner{in: bufio.NewReader(r)}
	reader := jsonReader{collector: c, goTest: goEvents{parser: goParser{c: c}}}
	for whole := 0; ; whole++ {
		err := objects.next()
		if errors.Is(err, errCutOff) {
			if whole == 0 || objects.arrays > 0 {
				return usage.Errorf("line %d: %w; write the file again, or remove it to leave a gap", objects.lines+1, err)
			}
			c.warnf("line %d is cut off and left out", objects.start)
			err = io.EOF
		}
		if errors.Is(err, io.EOF) {
			reader.serving.finish(c)
			reader.goTest.parser.finish()
			return nil
		} else if err != nil {
			return err
		}
		var o object
		if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(objects.object, &o)); ok {
			return usage.Errorf("%s is not valid JSON: %w", objects.position(syntax.Offset), syntax)
		}
		if err := reader.read(o); err != nil {
			return err
		}
	}
}

func (r *jsonReader) read(o object) error {
	switch {
	case o.has("entries") && (o.has("lastUpdate") || o.has("repoUrl") || strings.Contains(string(o["entries"]), `"benches"`)):
		return readActionHistory(r.collector, o)
	case o.has("benchmarks") && o.text("reason") == "":
		readBenchmarks(r.collector, o)
	case o.has("results"):
		readHyperfine(r.collector, o)
	case o.has("primaryMetric"):
		readJMH(r.collector, o)
	case o.text("reason") == "benchmark-complete":
		readCriterionMessage(r.collector, o)
	case o.has("Action"):
		r.goTest.read(o)
	case o.has("name") && o.has("value") && o.has("unit"):
		r.claim("custom-json")
		r.custom.add(r.collector, &r.single, Metric{Name: o.text("name"), Unit: o.text("unit"), Value: o.number("value")})
	default:
		r.serving.readJSON(r.collector, o)
	}
	return nil
}

// readBenchmarks tells apart the two tools that write an array named benchmarks.
func readBenchmarks(c *collector, o object) {
	benchmarks := o.children("benchmarks")
	var first object
	if len(benchmarks) > 0 {
		first = benchmarks[0]
	}
	switch {
	case o.has("machine_info") || first.has("stats"):
		readPytest(c, o, benchmarks)
	case o.has("context") || first.has("real_time"):
		readGoogleJSON(c, benchmarks)
	}
}
