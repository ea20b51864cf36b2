package results

import (
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/arith"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/usage"
)

func FuzzText(f *testing.F) {
	fuzz(f, goExamples, rustExamples, printedExamples, servingTextExamples, profileExamples)
}

func FuzzJSON(f *testing.F) { fuzz(f, jsonExamples, servingExamples) }

func FuzzCSV(f *testing.F) { fuzz(f, csvExamples) }

func fuzz(f *testing.F, seeds ...[]example) {
	for _, e := range slices.Concat(seeds...) {
		f.Add(e.input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		file, err := Read("in.txt", strings.NewReader(input))
		if err == nil {
			checkInvariants(t, file)
		} else if !usage.Is(err) {
			t.Fatalf("bad input is not a usage error: %v", err)
		}
	})
}

func checkInvariants(t *testing.T, f *File) {
	t.Helper()
	printed := measure.Names(f.Runs)
	commits := map[string]bool{}
	for _, run := range f.Runs {
		if len(run.Metrics) == 0 || commits[run.Commit] {
			t.Fatalf("run of %q is empty or repeated", run.Commit)
		}
		commits[run.Commit] = true
		names := map[string]bool{}
		for _, m := range run.Metrics {
			numbers := append([]float64{m.Value, m.Spread}, m.Samples...)
			if m.Name == "" || names[printed[m.Key()]] || m.Count < 1 || m.Spread < 0 || (m.Samples != nil && len(m.Samples) != m.Count) ||
				slices.ContainsFunc(numbers, func(v float64) bool { return !arith.Finite(v) }) {
				t.Fatalf("bad metric %+v", m)
			}
			names[printed[m.Key()]] = true
		}
	}
	for _, warning := range f.Warnings {
		if !strings.HasPrefix(warning, "in.txt: ") || strings.ContainsAny(warning, "\n\x1b") {
			t.Fatalf("bad warning %q", warning)
		}
	}
}
