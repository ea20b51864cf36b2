package results_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/results"
	"github.com/perfprune/perfprune/internal/results/format"
	"github.com/perfprune/perfprune/internal/testkit/resulttest"
	"github.com/perfprune/perfprune/internal/usage"
)

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for name, input := range map[string]string{
		"one-line listing":       "a1b2c3d Speed up BenchmarkParse 100 12 ns/op\n",
		"git log":                "commit a1b2c3d4\nAuthor: A <a@example.com>\n\n    Speed up parsing\n\n    BenchmarkParse-8 100 12 ns/op\n",
		"listing as CSV":         "commit,pr,title,additions,lines\na1b2c3d,41,Fix,10,4\n",
		"without a title":        "sha,pr,merged_at,notes\na1b2c3d,41,1740000000,slow, maybe\n",
		"listing as JSON":        `[{"sha": "a1b2c3d", "commit": {"message": "Add \"unit\": tests"}}]`,
		"other JSON":             `{"status": "done", "completed": 0, "results": [{"elapsed_ms": 3}]}`,
		"quoted in a subject":    "a1b2c3d perf: BenchmarkParse 100 12 ns/op\n- perf: BenchmarkParse 100 12 ns/op\n",
		"another tool's figures": "Requests: 100\nFAILED: 0\nError: 0.3\n",
		"packages":               "numpy==2.1.0\ntorch==2.5.1\n",
		"GPU query":              "index, name, memory.used [MiB]\n0, A100, 4 MiB\n",
		"binary":                 "\x7fELF\x02\x01\x01\x00\xff\xfe",
	} {
		_, err := results.Read("in.txt", strings.NewReader(input))
		if !errors.Is(err, results.ErrUnrecognized) || errors.Is(err, results.ErrFailedRun) || !usage.Is(err) || !strings.Contains(err.Error(), "Convert it to CSV") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBlankFileHasNoRuns(t *testing.T) {
	for _, input := range []string{"", "\ufeff \r\n\n"} {
		if f := resulttest.MustRead(t, input); f.Runs != nil || f.Warnings != nil {
			t.Errorf("Read(%q) = %+v", input, f)
		}
	}
}

func TestLongLineIsPassedOver(t *testing.T) {
	f := resulttest.MustRead(t, strings.Repeat("#", 2<<20)+"\nBenchmarkA-4 10 5 ns/op\n")
	if diff := cmp.Diff([]string{"BenchmarkA = 5 ns/op lower"}, resulttest.Show(f)); diff != "" {
		t.Error(diff)
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 300 << 10
	for input, isResult := range map[string]bool{
		strings.Repeat("BenchmarkA-4 10 5 ns/op\n", 20_000):                                true,
		resulttest.Gzip("commit,metric,value\n" + strings.Repeat("a1b2c3d,m,1\n", 40_000)): true,
		`{"benchmarks": [` + strings.Repeat("{},", 200_000):                                true,
		strings.Repeat("Compiling a dependency\n", 20_000):                                 false,
	} {
		_, err := results.ReadWithLimits("in.txt", strings.NewReader(input), limit, limit)
		if !usage.Is(err) || !strings.Contains(err.Error(), "256 MiB") || errors.Is(err, results.ErrUnrecognized) == isResult {
			t.Errorf("read(%.30q) = %v", input, err)
		}
	}
}

func TestOversizeFileIsRefusedFromItsStart(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "data.js"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, err = file.WriteAt([]byte(`window.BENCHMARK_DATA = {"entries": "`+strings.Repeat("x", 1<<20)), 0)
	if err := errors.Join(err, file.Truncate(results.MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err = results.Read("data.js", file)
	if reached, _ := file.Seek(0, io.SeekCurrent); !errors.Is(err, results.ErrTooLarge) || reached > 1<<20 {
		t.Errorf("got %v after %d bytes", err, reached)
	}
}

func TestOversizeLogIsReadOnlyAtItsStart(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "job.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	_, err = file.WriteAt([]byte(strings.Repeat("Compiling a dependency\n", 1000)), 0)
	if err := errors.Join(err, file.Truncate(results.MaxSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err = results.Read("job.log", file)
	if reached, _ := file.Seek(0, io.SeekCurrent); !errors.Is(err, results.ErrUnrecognized) || reached > 2*results.ProbeSize {
		t.Errorf("got %v after %d bytes", err, reached)
	}
}

func TestCompressedFileIsMeasuredBeforeItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.gz")
	if err := os.WriteFile(path, []byte(resulttest.Gzip(strings.Repeat("x", 5000))), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if !results.Exceeds(file, 4999) || results.Exceeds(file, 5000) {
		t.Error("the size after decompression is not 5000")
	}
}

func TestLargeObjectIsReadWhole(t *testing.T) {
	input := `{"avg_latency": 2, "text": "` + strings.Repeat(`a\\\"`, 250_000) + `", "latencies": [` + strings.Repeat("2.00000000000000000000000,", 50_000) + "]}"
	if m := resulttest.MustRead(t, input).Runs[0].Metrics[0]; m.Count != 50_000 {
		t.Errorf("got %d samples", m.Count)
	}
}

func TestDamagedInputIsRefused(t *testing.T) {
	whole := resulttest.Gzip(strings.Repeat("BenchmarkA-4 10 5 ns/op\n", 100))
	resulttest.WantRefusal(t, whole[:len(whole)-12], "gzip data is damaged")
	resulttest.WantRefusal(t, "{\n\"benchmarks\": [\n{\"name\": \"a\", \"real_ti", "line 3: the JSON is cut off")
	resulttest.WantRefusal(t, `[{"name": "a", "unit": "ms", "value": 1},`, "cut off")
	resulttest.WantRefusal(t, "{\n\"benchmarks\": [],\n\"context\" {}\n}", "line 3 is not valid JSON")
	resulttest.WantRefusal(t, `window.BENCHMARK_DATA = {"lastUpdate": 1, "entries": [1]}`, `"entries" should map`)
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string {
		return `{"avg_latency": 2, "x": ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	if f := resulttest.MustRead(t, nested(results.MaxDepth)); len(f.Runs) != 1 {
		t.Errorf("at the limit: %+v", f)
	}
	for _, text := range []string{nested(results.MaxDepth + 1), strings.Repeat("[", 300), strings.Repeat(`{"a":`, 300)} {
		resulttest.WantRefusal(t, text, "nested more than 200 deep")
	}
}

func TestFailureToReadIsNotTheUsersMistake(t *testing.T) {
	failure := errors.New("disk failed")
	for _, start := range []string{"", "BenchmarkA 1 2 ns/op\n", "commit,metric,value\n", `{"benchmarks": [`} {
		r := io.MultiReader(strings.NewReader(start+strings.Repeat("\n", 2*results.HeadSize)), iotest.ErrReader(failure))
		if _, err := results.Read("in.txt", r); !errors.Is(err, failure) || usage.Is(err) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestWarningsAreCapped(t *testing.T) {
	var input strings.Builder
	for i := range format.MaxWarnings + 5 {
		fmt.Fprintf(&input, "Benchmark%d 1 NaN ns/op\n", i)
	}
	if w := resulttest.MustRead(t, input.String()).Warnings; len(w) != format.MaxWarnings+1 || w[format.MaxWarnings] != "in.txt: 5 more warnings" {
		t.Errorf("warnings are %q", w)
	}
}

func TestFailedRunsAreNoResults(t *testing.T) {
	for _, input := range []string{
		"FAIL\texample.com/p [build failed]\n",
		"--- FAIL: TestParse (0.00s)\n",
		"starting\nTraceback (most recent call last):\n  File \"b.py\", line 1\n",
		"[info] compiling\nerror[E0432]: unresolved import\n",
		"bench.cc:3:10: fatal error: x.h\n",
		"make: *** [all] Error 2\n",
		"run.sh: line 3: 41 Segmentation fault ./bench\n",
		"Killed\n",
		`{"tool": "mine", "rows": [1, 2`,
		"[]\n",
	} {
		_, err := results.Read("in.txt", strings.NewReader(input))
		if !errors.Is(err, results.ErrFailedRun) || !errors.Is(err, results.ErrUnrecognized) || !usage.Is(err) {
			t.Errorf("Read(%q) = %v", input, err)
		}
	}
}

func TestLogIsReadPastTheLimitForAFile(t *testing.T) {
	noise := strings.Repeat(strings.Repeat("x", 999)+"\n", 400)
	f, err := results.ReadWithLimits("in.txt", strings.NewReader(noise+"BenchmarkA 1 2 ns/op\n"), 300<<10, 1<<20)
	if err != nil || len(f.Runs[0].Metrics) != 1 {
		t.Errorf("got %+v, %v", f, err)
	}
	_, err = results.ReadWithLimits("in.txt", strings.NewReader(`{"benchmarks": "`+noise), 300<<10, 1<<20)
	if !errors.Is(err, results.ErrTooLarge) {
		t.Errorf("JSON: got %v", err)
	}
}
