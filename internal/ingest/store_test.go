package ingest

import (
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
)

func addJob(t *testing.T, folder string, header store.Header, runs ...measure.Run) {
	t.Helper()
	if err := store.Create(folder); err != nil {
		t.Fatal(err)
	}
	s, err := store.Open(folder)
	if err != nil {
		t.Fatal(err)
	}
	header.Started, header.Head[0] = time.Date(2025, 1, 1+len(s.Jobs), 0, 0, 0, 0, time.UTC), 1
	job, err := s.Begin(header)
	for _, run := range runs {
		if err == nil {
			err = job.AddRun(run, time.Second)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadingAStore(t *testing.T) {
	whole := func(commit string) string { return commit + "000000000000000000000000000000000" }
	ran := func(commit string, value float64, names ...string) measure.Run {
		run := measure.Run{Commit: whole(commit), Status: measure.Succeeded}
		for _, name := range names {
			run.Metrics = append(run.Metrics, measure.Metric{Name: name, Unit: "ms", Value: value, Count: 1})
		}
		return run
	}
	failed := func(commit string) measure.Run { return measure.Run{Commit: whole(commit), Status: measure.Failed} }
	folder := t.TempDir()
	addJob(t, folder, store.Header{Benchmark: "1111111"}, ran(a, 1, "x", "y"), failed(b), ran(b, 5, "x", "y"), ran(a, 3, "x", "y"), failed(c))
	addJob(t, folder, store.Header{Benchmark: "1111111", PR: 7}, ran(c, 1, "x"))
	addJob(t, folder, store.Header{Benchmark: "1111111"}, failed("ddddddd"))
	addJob(t, folder, store.Header{Benchmark: "2222222"}, ran(b, 9, "x"))

	read, err := Read(t.Context(), OpenFile, []string{folder})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "series", seriesOf(read), []string{"111111/x: a b", "222222/x: b", "y: a b"})
	check(t, "one job's runs of a commit", read.Runs[0].Metrics[0].Samples, []float64{1, 3})
	check(t, "runs, the failed one included", len(read.Runs), 4)

	measured, err := ReadMeasured(t.Context(), OpenFile, folder, time.Now())
	check(t, "measured, and error", []any{measured.Hashes, err}, []any{[]string{whole(a), whole(b)}, nil})
}
