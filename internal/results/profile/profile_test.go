package profile_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/resulttest"
)

// A step is ten calls: the tokens of each, and the milliseconds that each takes.
type step struct{ tokens, ms float64 }

// profileLog prints running averages as workers in lockstep do.
func profileLog(pids []int, steps ...step) string {
	var log strings.Builder
	var calls, tokens, spent float64
	for _, s := range steps {
		calls, tokens, spent = calls+10, tokens+10*s.tokens, spent+10*s.ms
		for _, pid := range pids {
			fmt.Fprintf(&log, "(Worker pid=%d) [PROF] pid=%d calls=%.0f tokens=%.0f total_avg_ms=%.3f\n", pid, pid, calls, tokens, spent/calls)
		}
	}
	return log.String()
}

var (
	oneWorker  = []int{7}
	twoWorkers = []int{7, 8}
	request    = []step{{1000, 10}, {1, 2}, {1, 3}}
	onceOver   = []string{"PROF decode total = 2.5 ms lower [2 3]", "PROF prefill total = 10 µs/token lower"}
	twiceOver  = []string{"PROF decode total = 2.5 ms lower [2 3 2 3]", "PROF prefill total = 10 µs/token lower [10 10]"}
)

var profileExamples = []resulttest.Example{
	{
		Name:  "workers are not samples",
		Input: profileLog(twoWorkers, request...),
		Want:  onceOver,
	},
	{
		Name:  "two workers on a line",
		Input: strings.Replace(profileLog(twoWorkers, request...), "\n", "", 1),
		Want:  onceOver,
	},
	{
		Name:  "each line logged twice",
		Input: profileLog([]int{7, 7}, request...),
		Want:  onceOver,
	},
	{
		Name:  "restart",
		Input: strings.Repeat(profileLog(twoWorkers, request...), 2),
		Want:  twiceOver,
	},
	{
		Name:  "restart with new processes",
		Input: profileLog(twoWorkers, request...) + profileLog([]int{20, 21}, request...),
		Want:  twiceOver,
	},
	{
		Name:    "cut off in a number",
		Input:   profileLog(oneWorker, request...) + "[PROF] pid=7 calls=40 tokens=10030 total_avg_ms=4.2",
		Want:    onceOver,
		Warning: "cut off",
	},
	{
		Name:    "cut off before a number",
		Input:   profileLog(oneWorker, request...) + "[PROF] pid=7 calls=40 tokens=10030 total_avg_ms=",
		Want:    onceOver,
		Warning: "cut off",
	},
	{
		Name:  "start lost",
		Input: strings.SplitN(profileLog(oneWorker, request...), "\n", 2)[1],
		Want:  []string{"PROF decode total = 3 ms lower"},
	},
	{
		Name:    "only the last line",
		Input:   strings.SplitN(profileLog(oneWorker, request...), "\n", 3)[2],
		Want:    []string{"failed"},
		Warning: "averages prefill with decode",
	},
	{
		Name:  "a batch decodes",
		Input: profileLog(oneWorker, step{1000, 10}, step{8, 2}, step{8, 3}),
		Want:  onceOver,
	},
	{
		Name:    "batches of varying size",
		Input:   profileLog(oneWorker, step{4, 2}, step{6, 3}),
		Want:    []string{"PROF prefill total = 500 µs/token lower [500 500]"},
		Warning: "varying size",
	},
	{
		Name: "layers, and no tokens",
		Input: `[T] layer=0 count=5 attn_avg_us=1000
[T] layer=1 count=5 attn_avg_us=4000
[T] layer=0 count=10 attn_avg_us=2000
`,
		Want: []string{"T layer=0 attn = 2 ms lower [1 3]", "T layer=1 attn = 4 ms lower"},
	},
}

func TestProfile(t *testing.T) { resulttest.CheckPrinted(t, "profile", profileExamples) }

func TestProfilePartsNameTheirTotal(t *testing.T) {
	metrics := resulttest.MustRead(t, "[P] calls=4 tokens=4 gate_avg_ms=1.0 total_avg_ms=3.0\n").Runs[0].Metrics
	if len(metrics) != 2 || metrics[0].PartOf != "P decode total" || metrics[1].Name != "P decode total" || metrics[1].PartOf != "" {
		t.Errorf("got %+v", metrics)
	}
}

func TestProfileOutlastsRounding(t *testing.T) {
	steps := append([]step{{1000, 900}}, slices.Repeat([]step{{1, 0.25}}, 3000)...)
	m := resulttest.MustRead(t, profileLog(oneWorker, steps...)).Runs[0].Metrics[0]
	if math.Abs(m.Value-0.25) > 0.001 || m.Count != 3000 || m.Samples != nil || m.Spread == 0 {
		t.Errorf("got %v from %d windows, %d samples, spread %v", m.Value, m.Count, len(m.Samples), m.Spread)
	}
}

func FuzzProfile(f *testing.F) { resulttest.Fuzz(f, profileExamples) }
