package profile

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/results/format"
)

// A reading is one line of a profiler: a worker's counters and averages since it started.
type reading struct {
	profile  string // the tag, and labels such as the layer
	worker   string
	line     int
	calls    float64
	tokens   float64   // NaN if the profiler counts none
	parts    []string  // what was timed
	totals   []float64 // the milliseconds spent in each part so far
	decimals int       // of the last number on the line
}

var (
	profileTag    = regexp.MustCompile(`\[([A-Za-z][\w.:-]*)\]:? +\w+=`)
	profileWorker = regexp.MustCompile(`pid=\d+|\b(?:[TDPE]P|rank|Worker_?)\d+`)
	averageKey    = regexp.MustCompile(`^(\w+)_avg_(ns|us|ms|s)$`)

	callKeys   = strings.Fields("calls call_count count steps iters iterations")
	workerKeys = strings.Fields("pid rank worker tp_rank dp_rank pp_rank ep_rank local_rank device gpu host node")
	labelKeys  = strings.Fields("layer layer_id layer_idx module name op phase stage mode")
)

// parseReadings returns the readings on a line. Workers that share a pipe can put two on one.
func parseReadings(text string) []reading {
	var readings []reading
	tags := profileTag.FindAllStringSubmatchIndex(text, -1)
	for i, tag := range tags {
		fields := text[tag[3]+1:]
		if i+1 < len(tags) {
			fields = text[tag[3]+1 : tags[i+1][0]]
		}
		fields, _, _ = strings.Cut(fields, "(") // the next worker's prefix
		r, ok := parseFields(text[tag[2]:tag[3]], fields)
		if r.worker == "" {
			r.worker = strings.Join(profileWorker.FindAllString(text[:tags[0][0]], -1), " ")
		}
		if ok {
			readings = append(readings, r)
		}
	}
	return readings
}

// parseFields reads the key=value fields of a line, and turns its running averages into totals. It
// reports false unless they have an average and a number of calls.
func parseFields(tag, fields string) (r reading, ok bool) {
	r = reading{profile: strings.Clone(tag), tokens: math.NaN()}
	for field := range strings.FieldsSeq(fields) {
		field = strings.TrimRight(field, ",;")
		key, value, _ := strings.Cut(field, "=")
		switch m := averageKey.FindStringSubmatch(key); {
		case m != nil:
			r.parts, r.totals = append(r.parts, m[1]), append(r.totals, format.ConvertTo("ms", format.Float(value), m[2]))
			r.decimals = format.Decimals(value)
		case key == "tokens":
			r.tokens = format.Float(value)
		case slices.Contains(callKeys, key):
			r.calls = format.Float(value)
		case slices.Contains(workerKeys, key):
			r.worker += " " + field
		case slices.Contains(labelKeys, key):
			r.profile += " " + field
		}
	}
	for i := range r.totals {
		r.totals[i] *= r.calls
	}
	return r, len(r.parts) > 0 && r.calls > 0
}

func (r reading) hasNumbers() bool {
	return !slices.ContainsFunc(r.totals, func(v float64) bool { return !arith.Finite(v) })
}
