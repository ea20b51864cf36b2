package results

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
)

// An example is a file and what is read from it.
type example struct {
	name, input string
	want        []string // as show gives them
	warning     string   // a part of the warnings; "" for none
}

func show(f *File) []string {
	var lines []string
	names := measure.Names(f.Runs)
	for _, run := range f.Runs {
		for _, m := range run.Metrics {
			line := fmt.Sprintf("%s = %.7g %s %v", names[m.Key()], m.Value, m.Unit, m.Better)
			if run.Commit != "" {
				line = run.Commit + ": " + line
			}
			if m.Samples != nil {
				line += fmt.Sprintf(" %.4g", m.Samples)
			} else if m.Count > 1 {
				line += fmt.Sprintf(" n=%d sd=%.3g", m.Count, m.Spread)
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func mustRead(t testing.TB, input string) *File {
	t.Helper()
	f, err := Read("in.txt", strings.NewReader(input))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func check(t *testing.T, format string, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			for form, input := range savedForms(t, e.input) {
				f := mustRead(t, input)
				if diff := cmp.Diff(e.want, show(f)); diff != "" || !strings.Contains(format, f.Format) {
					t.Fatalf("%s: read as %s (-want +got):\n%s", form, f.Format, diff)
				}
				warnings := strings.Join(f.Warnings, "\n")
				if (warnings == "") != (e.warning == "") || !strings.Contains(warnings, e.warning) {
					t.Fatalf("%s: warnings are %q, want %q", form, warnings, e.warning)
				}
				checkInvariants(t, f)
			}
		})
	}
}

func savedForms(t *testing.T, text string) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"plain": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": utf16, "gzip": gzipped(text),
	}
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	fmt.Fprint(w, text)
	w.Close()
	return b.String()
}

func inJobLog(text string) string {
	var log strings.Builder
	for line := range strings.Lines("##[group]Run make bench\n" + text + "\nCleaning up\n") {
		log.WriteString("2025-03-01T10:00:00.1234567Z \x1b[0m" + line)
	}
	return log.String()
}

func wantRefusal(t *testing.T, input, part string) {
	t.Helper()
	_, err := Read("in.txt", strings.NewReader(input))
	if !usage.Is(err) || errors.Is(err, ErrUnrecognized) || !strings.Contains(err.Error(), part) || !strings.HasPrefix(err.Error(), "in.txt: ") {
		t.Errorf("Read(%.80q) = %v, want a refusal with %q", input, err, part)
	}
}

func TestTextIsFoundInAJobLog(t *testing.T) {
	for _, examples := range [][]example{goExamples, rustExamples, printedExamples, servingTextExamples, profileExamples} {
		for _, e := range examples {
			if diff := cmp.Diff(e.want, show(mustRead(t, inJobLog(e.input)))); diff != "" {
				t.Errorf("%s (-want +got):\n%s", e.name, diff)
			}
		}
	}
}

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for name, input := range map[string]string{
		"one-line listing": "a1b2c3d Speed up BenchmarkParse 100 12 ns/op\n",
		"git log":          "commit a1b2c3d4\nAuthor: A <a@example.com>\n\n    Speed up parsing\n\n    BenchmarkParse-8 100 12 ns/op\n",
		"listing as CSV":   "commit,pr,title,additions,lines\na1b2c3d,41,Fix,10,4\n",
		"without a title":  "sha,pr,merged_at,notes\na1b2c3d,41,1740000000,slow, maybe\n",
		"listing as JSON":  `[{"sha": "a1b2c3d", "commit": {"message": "Add \"unit\": tests"}}]`,
		"other JSON":       `{"status": "done", "completed": 0, "results": [{"elapsed_ms": 3}]}`,
		"packages":         "numpy==2.1.0\ntorch==2.5.1\n",
		"GPU query":        "index, name, memory.used [MiB]\n0, A100, 4 MiB\n",
		"failed unit test": "--- FAIL: TestParse (0.00s)\nFAIL\texample.com/m\t0.1s\ntest parse ... FAILED\n",
		"binary":           "\x7fELF\x02\x01\x01\x00\xff\xfe",
	} {
		_, err := Read("in.txt", strings.NewReader(input))
		if !errors.Is(err, ErrUnrecognized) || !usage.Is(err) || !strings.Contains(err.Error(), "hyperfine") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBlankFileHasNoRuns(t *testing.T) {
	for _, input := range []string{"", "\ufeff \r\n\n"} {
		if f := mustRead(t, input); f.Runs != nil || f.Warnings != nil {
			t.Errorf("Read(%q) = %+v", input, f)
		}
	}
}

func TestLongLineIsPassedOver(t *testing.T) {
	f := mustRead(t, strings.Repeat("#", 2<<20)+"\nBenchmarkA-4 10 5 ns/op\n")
	if diff := cmp.Diff([]string{"BenchmarkA = 5 ns/op lower"}, show(f)); diff != "" {
		t.Error(diff)
	}
}

func TestSizeLimit(t *testing.T) {
	const limit = 300 << 10
	for input, isResult := range map[string]bool{
		strings.Repeat("BenchmarkA-4 10 5 ns/op\n", 20_000):                        true,
		gzipped("commit,metric,value\n" + strings.Repeat("a1b2c3d,m,1\n", 40_000)): true,
		`{"benchmarks": [` + strings.Repeat("{},", 200_000):                        true,
		strings.Repeat("Compiling a dependency\n", 20_000):                         false,
	} {
		_, err := read("in.txt", strings.NewReader(input), limit)
		if !usage.Is(err) || !strings.Contains(err.Error(), "256 MiB") || errors.Is(err, ErrUnrecognized) == isResult {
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
	if err := errors.Join(err, file.Truncate(maxSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err = Read("data.js", file)
	if reached, _ := file.Seek(0, io.SeekCurrent); !errors.Is(err, ErrTooLarge) || reached > 1<<20 {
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
	if err := errors.Join(err, file.Truncate(maxSize+1)); err != nil {
		t.Fatal(err)
	}
	_, err = Read("job.log", file)
	if reached, _ := file.Seek(0, io.SeekCurrent); !errors.Is(err, ErrUnrecognized) || reached > 2*probeSize {
		t.Errorf("got %v after %d bytes", err, reached)
	}
}

func TestCompressedFileIsMeasuredBeforeItIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.gz")
	if err := os.WriteFile(path, []byte(gzipped(strings.Repeat("x", 5000))), 0o600); err != nil {
		t.Fatal(err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if !exceeds(file, 4999) || exceeds(file, 5000) {
		t.Error("the size after decompression is not 5000")
	}
}

func TestLargeObjectIsReadWhole(t *testing.T) {
	input := `{"avg_latency": 2, "text": "` + strings.Repeat(`a\\\"`, 250_000) + `", "latencies": [` + strings.Repeat("2.00000000000000000000000,", 50_000) + "]}"
	if m := mustRead(t, input).Runs[0].Metrics[0]; m.Count != 50_000 {
		t.Errorf("got %d samples", m.Count)
	}
}

func TestDamagedInputIsRefused(t *testing.T) {
	whole := gzipped(strings.Repeat("BenchmarkA-4 10 5 ns/op\n", 100))
	wantRefusal(t, whole[:len(whole)-12], "gzip data is damaged")
	wantRefusal(t, "{\n\"benchmarks\": [\n{\"name\": \"a\", \"real_ti", "line 3: the JSON is cut off")
	wantRefusal(t, `[{"name": "a", "unit": "ms", "value": 1},`, "cut off")
	wantRefusal(t, "{\n\"benchmarks\": [],\n\"context\" {}\n}", "line 3 is not valid JSON")
	wantRefusal(t, `window.BENCHMARK_DATA = {"lastUpdate": 1, "entries": [1]}`, `"entries" should map`)
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) string {
		return `{"avg_latency": 2, "x": ` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
	}
	if f := mustRead(t, nested(maxDepth)); len(f.Runs) != 1 {
		t.Errorf("at the limit: %+v", f)
	}
	for _, text := range []string{nested(maxDepth + 1), strings.Repeat("[", 300), strings.Repeat(`{"a":`, 300)} {
		wantRefusal(t, text, "nested more than 200 deep")
	}
}

func TestFailureToReadIsNotTheUsersMistake(t *testing.T) {
	failure := errors.New("disk failed")
	for _, start := range []string{"", "BenchmarkA 1 2 ns/op\n", "commit,metric,value\n", `{"benchmarks": [`} {
		r := io.MultiReader(strings.NewReader(start+strings.Repeat("\n", 2*headSize)), iotest.ErrReader(failure))
		if _, err := Read("in.txt", r); !errors.Is(err, failure) || usage.Is(err) {
			t.Errorf("after %q: %v", start, err)
		}
	}
}

func TestWarningsAreCapped(t *testing.T) {
	var input strings.Builder
	for i := range maxWarnings + 5 {
		fmt.Fprintf(&input, "Benchmark%d 1 NaN ns/op\n", i)
	}
	if w := mustRead(t, input.String()).Warnings; len(w) != maxWarnings+1 || w[maxWarnings] != "in.txt: 5 more warnings" {
		t.Errorf("warnings are %q", w)
	}
}
