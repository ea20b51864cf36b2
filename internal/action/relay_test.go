package action

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestAForksComparisonIsPostedByASecondWorkflow(t *testing.T) {
	testkit.SkipIfShort(t)
	p := newBenchmarkedProject(t)
	p.propose(30, "stranger/perf", testkit.Write("slow-put", ""))
	p.propose(31, "stranger/perf", testkit.Write("broken", ""))
	for number, branch := range map[int]string{30: "change-30", 31: "change-31"} {
		first := p.run(p.onFreshMachine(p.onPull("pull_request", number)), nightly.and(with{"token": fakegithub.ReadOnlyToken}))
		first.wantStatus(1)
		p.workspace = t.TempDir()
		for range 2 {
			p.run(p.afterRun("pull_request", "stranger/perf", branch, p.heads[number], first.log), with{"command": "comment"}).wantStatus(0)
		}
	}
	p.wantOnlyComments(map[int]string{30: "1 metric got worse", 31: "has no result"})
	wantText(t, p.botComments()[30][0], "<!-- perfprune:run -->\n", "BenchmarkPut", "150 ns", "+50.0%", "BenchmarkGet", p.heads[30].Short())
}

func relayLine(key, content string) string {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_, _ = compressor.Write([]byte(content))
	compressor.Close()
	return "2025-07-01T03:00:00.0000000Z " + relayPrefix(key) + base64.StdEncoding.EncodeToString(packed.Bytes()) + "\n"
}

func TestARelayedComparisonStaysText(t *testing.T) {
	p := newProject(t)
	after := func(log string) trigger {
		return p.afterRun("pull_request", "stranger/perf", "patch-1", p.heads[forkPR], log)
	}
	const row = `{"metric": "@all | <img src=x>\n# [a](b)", "unit": "@all", "verdict": "worse", "figures": ["1", "NaN", "+Inf", "-Inf", "0"], "counts": [-1, 2]}`
	for log, status := range map[string]int{
		"nothing\n":                                                 0,
		relayLine("other", `{}`):                                    0,
		relayPrefix("run") + "not base64\n":                         2,
		relayLine("run", `{"runs": "@all"}`):                        2,
		relayLine("run", `{"rows": [{"verdict": "@all"}]}`):         2,
		relayLine("run", strings.Repeat(" ", maxRelayedBytes)+`{}`): 2,
	} {
		p.run(after(log), with{"command": "comment"}).wantStatus(status)
	}
	line := relayLine("run", `{"pr": 5, "has_result": true, "rows": [`+strings.Repeat(row+",", 3000)+row+`]}`)
	p.run(p.afterRun("pull_request", "stranger/perf", "patch-1", p.old[0], line), with{"command": "comment"}).wantStatus(0) // since replaced
	p.run(after(line), with{"command": "comment", "comment": "5"}).wantStatus(2)
	p.run(p.onMain("schedule", nil), with{"command": "comment"}).wantStatus(2)
	p.wantOnlyComments(nil)

	p.run(after(line), with{"command": "comment"}).wantStatus(0)
	p.wantOnlyComments(map[int]string{forkPR: "\n| `@all \\| <img src=x> # [a](b)` | `1 "})
}
