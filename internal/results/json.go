package results

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/usage"
)

var (
	jsonStart = regexp.MustCompile(`^(?:\s*//.*\n)*\s*(window\.BENCHMARK_DATA\s*=\s*)?(?:\[\s*(?://.*\s*)*)?\{`)
	// jsonThenText matches a log in which only some lines are JSON.
	jsonThenText = regexp.MustCompile(`^(?:\s*\{.*\}\s*\n)+\s*[^\s{/]`)
	// resultKeys has the ends of keys that the formats have early on, and no listing has.
	resultKeys = strings.Fields(`"unit" "benches" "benchmarks" "machine_info" "num_cpus" "primaryMetric" "stddev" "mean" ` +
		`"completed" "avg_latency" "tokens_per_second" "Action" _ms" _throughput"`)
)

func hasResultKey(text string) bool {
	return slices.ContainsFunc(resultKeys, func(key string) bool {
		return strings.Contains(text, key+":") || strings.Contains(text, key+" :")
	})
}

// findJSON returns the offset at which JSON results start.
func findJSON(head []byte) (offset int, ok bool) {
	m := jsonStart.FindSubmatchIndex(head)
	if m == nil {
		return 0, nestsTooDeep(head)
	}
	if assignmentEnd := m[3]; assignmentEnd > 0 {
		return assignmentEnd, true
	}
	return 0, hasResultKey(string(head)) && !jsonThenText.Match(head) || nestsTooDeep(head)
}

// nestsTooDeep lets JSON that is past the limit be refused as such, even if it shows no results.
func nestsTooDeep(head []byte) bool {
	decoder, depth := json.NewDecoder(bytes.NewReader(head)), 0
	for depth <= maxDepth {
		switch token, err := decoder.Token(); {
		case err != nil:
			return false
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return true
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
	case o.has("entries") && (o.has("lastUpdate") || o.has("repoUrl") || bytes.Contains(o["entries"], []byte(`"benches"`))):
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
	case o.has("name") && o.has("value") && (o.has("unit") || r.custom.uses != nil):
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
	for first = range benchmarks {
		break
	}
	switch {
	case o.has("machine_info") || first.has("stats"):
		readPytest(c, o, benchmarks)
	case o.has("context") || first.has("real_time"):
		readGoogleJSON(c, benchmarks)
	}
}
