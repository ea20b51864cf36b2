package store_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

var (
	parent, culprit, head = history.Hash{1}, history.Hash{2}, history.Hash{3}
	night                 = time.Date(2025, 9, 19, 2, 0, 0, 0, time.UTC)
	header                = store.Header{Started: night, Benchmark: "5f1d3c", Head: head, Threshold: 0.05, MetricGlobs: []string{"*Parse*"}, WallTime: true}
	outcome               = store.Outcome{
		Settled: []store.Range{{From: culprit, To: head}}, Uncompared: []store.Range{{From: parent, To: culprit}}, HeadWaits: true, MachineBroke: true,
	}
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *store.Store {
	t.Helper()
	must(t, store.Create(dir))
	s, err := store.Open(dir)
	must(t, err)
	return s
}

// sampleRuns has a metric that only some runs have, and a run that failed.
func sampleRuns(job string) []measure.Run {
	parse := func(v float64) measure.Metric {
		return measure.Metric{Suite: "parser", Name: "BenchmarkParse", Params: "procs=4", Unit: "ns/op", Better: measure.Lower, Value: v, Count: 1}
	}
	rate := measure.Metric{Name: "Parse rate", Unit: "MB/s", Better: measure.Higher, Value: 0, Count: 1, PartOf: "total"}
	return []measure.Run{
		{Commit: head.String(), Job: job, Status: measure.Succeeded, Machine: measure.Facts{"cpu": "M2"}, Metrics: []measure.Metric{parse(118.9)}},
		{Commit: culprit.String(), Job: job, Status: measure.Failed, Metrics: []measure.Metric{}},
		{Commit: parent.String(), Job: job, Status: measure.Succeeded, Workload: measure.Facts{"rate": "4"}, Metrics: []measure.Metric{rate}},
	}
}

// sampleFinding sets every field, and has a change from zero, which JSON cannot write as a number.
func sampleFinding() *finding.Finding {
	blamed := window.Summary{Hash: culprit, PR: 41, Subject: "Check <depth> on every value", MergedAt: night}
	return &finding.Finding{
		ID: "0123456789ab", Kind: finding.Regression, Benchmark: "5f1d3c", From: parent, To: culprit,
		Culprit: &blamed, Suspects: []window.Summary{blamed}, Before: parent, After: culprit,
		Metrics: []finding.Metric{{
			Key: measure.Key{Suite: "parser", Name: "BenchmarkParse", Params: "procs=4", Unit: "allocs/op"},
			Comparison: measure.Comparison{
				Metric: "BenchmarkParse", Unit: "allocs/op", Direction: measure.Lower, Before: 0, After: 2,
				Delta: math.Inf(1), Low: math.Inf(-1), High: math.Inf(1), CountBefore: 3, CountAfter: 4, Verdict: measure.Worse,
			},
			Size: 1, StdErr: 0.01, Recovered: 0.5,
		}},
		ConfirmedAt: head, Unfinished: true, Withdrawn: true, Unreported: true, Accepted: true, FixedAt: head,
		FixedBy: &window.Summary{Hash: head, Subject: "Undo it"}, Notified: finding.New,
	}
}

func checkSample(t *testing.T, s *store.Store) {
	t.Helper()
	if len(s.Jobs) != 1 || len(s.Warnings) != 0 {
		t.Fatalf("%d jobs, warnings %q", len(s.Jobs), s.Warnings)
	}
	job, saved := s.Jobs[0], sampleFinding()
	saved.Revision = 1
	want := []any{header, sampleRuns(job.ID), outcome, []*finding.Finding{saved}}
	if diff := cmp.Diff(want, []any{job.Header, job.Runs(), job.Outcome, s.Findings()}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new folder")
	w, err := open(t, dir).Begin(header)
	must(t, err)
	for i, run := range sampleRuns(w.ID()) {
		if i == 0 {
			run.Metrics[0].Samples = []float64{118.1, 118.9, 120}
		}
		must(t, w.AddRun(run, 1500*time.Millisecond))
		if got := len(open(t, dir).Jobs[0].Attempts()); got != i+1 {
			t.Fatalf("after %d runs the file has %d", i+1, got)
		}
	}
	must(t, w.Finish(outcome, []*finding.Finding{sampleFinding()}))
	checkSample(t, open(t, dir))
}

// testdata/version1 is what users have stored. Never change it: add a folder for a new version.
func TestVersion1StillOpens(t *testing.T) {
	s, err := store.Open("testdata/version1")
	must(t, err)
	checkSample(t, s)
}

func TestJobsAtOnceKeepTheirRuns(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	var jobs sync.WaitGroup
	for range 8 {
		jobs.Go(func() {
			if err := store.Create(dir); err != nil {
				t.Error(err)
				return
			}
			s, err := store.Open(dir)
			if err != nil {
				t.Error(err)
				return
			}
			w, err := s.Begin(header)
			if err == nil {
				err = w.AddRun(sampleRuns("")[0], time.Second)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	jobs.Wait()
	if got := len(open(t, dir).Jobs); got != 8 {
		t.Errorf("%d jobs of 8", got)
	}
}

func TestTheHighestRevisionWinsWhateverTheClocks(t *testing.T) {
	dir, f := t.TempDir(), sampleFinding()
	for i, started := range []time.Time{night, night.Add(-time.Hour)} {
		w, err := open(t, dir).Begin(store.Header{Started: started})
		must(t, err)
		f.Accepted = i == 0
		must(t, w.SaveFindings(f))
	}
	if got := open(t, dir).Findings(); len(got) != 1 || got[0].Revision != 2 || got[0].Accepted {
		t.Errorf("got %+v", got[0])
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, content, want string }{
		{"notes.txt", "mine", "is not a perfprune store"},
		{store.MarkerFile, `{"version": 2}`, "upgrade perfprune"},
		{store.MarkerFile, `{`, "damaged"},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, c.file), []byte(c.content), 0o666))
		err := store.Create(dir)
		if err == nil {
			_, err = store.Open(dir)
		}
		if entries, _ := os.ReadDir(dir); !usage.Is(err) || !strings.Contains(err.Error(), c.want) || len(entries) != 1 {
			t.Errorf("%s: error %v, and %d files", c.content, err, len(entries))
		}
	}
}

func TestADamagedJobCostsOnlyItself(t *testing.T) {
	for _, content := range []string{`{"runs": [`, `{"runs": [{"commit": "--help"}]}`, `{"runs": [{"commit": "` + head.String() + `", "values": [1]}]}`} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS("testdata/version1")))
		must(t, os.WriteFile(filepath.Join(dir, store.JobsFolder, "bad.json"), []byte(content), 0o666))
		if s := open(t, dir); len(s.Jobs) != 1 || len(s.Warnings) != 1 || !strings.Contains(s.Warnings[0], "bad.json") {
			t.Errorf("%s: %d jobs, warnings %q", content, len(s.Jobs), s.Warnings)
		}
	}
}
