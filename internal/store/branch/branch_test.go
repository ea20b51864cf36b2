package branch

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/store"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

const name = "perf/results"

// origin is a private repository behind git http-backend.
type origin struct {
	*testkit.Repo
	t      testing.TB
	server *fakegithub.Server
}

func newOrigin(t testing.TB) *origin {
	repo := testkit.NewRepo(t)
	repo.Commit("Start")
	repo.Git("config", "receive.fsckObjects", "true")
	return &origin{repo, t, fakegithub.New(t, repo.Dir, fakegithub.Options{Private: true})}
}

// machine returns the Config of a machine that has no copy of the store yet.
func (o *origin) machine() Config {
	return Config{URL: o.server.URL + "/" + o.server.Repository, Token: fakegithub.Token, Name: name, Dir: o.t.TempDir(), Pause: 10 * time.Millisecond}
}

func (o *origin) pull(config Config) *Branch {
	o.t.Helper()
	b, err := Pull(o.t.Context(), config)
	if err != nil {
		o.t.Fatal(err)
	}
	return b
}

func (o *origin) push(b *Branch) {
	o.t.Helper()
	if err := b.Push(o.t.Context()); err != nil {
		o.t.Fatal(err)
	}
}

func (o *origin) write(path, content string) {
	o.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o777)); err != nil {
		o.t.Fatal(err)
	}
}

func (o *origin) writeJob(b *Branch, job string, version int) {
	o.write(filepath.Join(b.config.Dir, "jobs", job+".json"), fmt.Sprintln(version))
}

// wantJobs checks the branch's job files and their contents, as git sees them.
func (o *origin) wantJobs(want string) {
	o.t.Helper()
	got := strings.NewReplacer(name+":jobs/", "", ".json:", "=", "\n", " ").Replace(o.Git("grep", "", name, "--", "jobs"))
	if got != want {
		o.t.Errorf("the branch has %q, want %q", got, want)
	}
}

func localJobs(b *Branch) string {
	paths, _ := filepath.Glob(filepath.Join(b.config.Dir, "jobs", "*"))
	var jobs []string
	for _, path := range paths {
		content, _ := os.ReadFile(path)
		jobs = append(jobs, strings.TrimSuffix(filepath.Base(path), ".json")+"="+strings.TrimSpace(string(content)))
	}
	return strings.Join(jobs, " ")
}

func TestABranchCarriesJobsBetweenMachines(t *testing.T) {
	t.Parallel()
	for _, overHTTP := range []bool{true, false} {
		o := newOrigin(t)
		for night, job := range []string{"a", "b", "c"} {
			config := o.machine()
			if !overHTTP {
				config.URL = o.Dir
			}
			b := o.pull(config)
			if want := []string{"", "a=1", "a=1 b=1"}[night]; localJobs(b) != want || b.Exists() != (night > 0) || b.CheckAccess(t.Context()) != nil {
				t.Errorf("night %d starts with %q", night, localJobs(b))
			}
			o.writeJob(b, job, 1)
			o.write(filepath.Join(config.Dir, "logs", "run.log"), "a secret")
			o.push(b)
			o.push(b) // nothing is new, so this adds no commit
		}
		o.wantJobs("a=1 b=1 c=1")
		if files, commits := o.Git("ls-tree", "--name-only", name), o.Git("rev-list", "--count", name); commits != "3" || files != "README.md\njobs\nperfprune-store.json" {
			t.Errorf("%s commits, with %q", commits, files)
		}
	}
}

func TestJobsThatPushAtOnceAllKeepTheirResults(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	shared := o.machine() // two of the jobs also share a folder
	var branches []*Branch
	for i, config := range []Config{shared, shared, o.machine(), o.machine(), o.machine(), o.machine()} {
		branches = append(branches, o.pull(config))
		o.writeJob(branches[i], fmt.Sprint("job", i), i)
	}
	var pushes sync.WaitGroup
	for _, b := range branches {
		pushes.Go(func() {
			if err := b.Push(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	pushes.Wait()
	o.wantJobs("job0=0 job1=1 job2=2 job3=3 job4=4 job5=5")
}

func TestACopyNeverReplacesItsOriginal(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	first := o.pull(o.machine())
	o.writeJob(first, "a", 1)
	o.writeJob(first, "torn", 1)
	o.push(first)
	second := o.pull(o.machine())
	o.writeJob(first, "a", 2)
	o.push(first)
	o.writeJob(second, "b", 1)
	o.write(filepath.Join(second.config.Dir, "jobs", "torn.json"), "")
	o.push(second)
	o.wantJobs("a=2 b=1 torn=1")
	if got := localJobs(second); got != "a=2 b=1 torn=1" {
		t.Errorf("the folder has %q", got)
	}
}

func TestWhatAUserDeletes(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	b := o.pull(o.machine())
	o.writeJob(b, "a", 1)
	o.push(b)
	o.writeJob(b, "b", 1)
	o.push(b)

	o.Git("update-ref", "refs/heads/"+name, name+"~")
	b = o.pull(b.config)
	o.writeJob(b, "c", 1)
	o.push(b)
	o.wantJobs("a=1 c=1")

	o.Git("branch", "-D", name)
	o.push(o.pull(b.config))
	o.wantJobs("a=1 c=1")
}

func TestAFailedPushLosesNothing(t *testing.T) {
	t.Parallel()
	for advice, breakIt := range map[string]func(*origin, *Config){
		"contents: write": func(_ *origin, c *Config) { c.Token = fakegithub.ReadOnlyToken },
		"no rule or hook": func(o *origin, _ *Config) { o.write(o.Dir+"/hooks/pre-receive", "#!/bin/sh\nexit 1\n") },
		"can be reached": func(o *origin, _ *Config) {
			o.server.Inject(fakegithub.Fault{Route: fakegithub.GitPushRoute, Failure: fakegithub.Drop})
		},
	} {
		o := newOrigin(t)
		config := o.machine()
		breakIt(o, &config)
		b := o.pull(config)
		if warning := b.CheckAccess(t.Context()); (warning != nil) != (config.Token == fakegithub.ReadOnlyToken) {
			t.Errorf("%s: CheckAccess returned %v", advice, warning)
		}
		o.writeJob(b, "a", 1)
		err := b.Push(t.Context())
		if err == nil || !strings.Contains(err.Error(), advice) || !strings.Contains(err.Error(), config.Dir) {
			t.Errorf("got %v, want %q", err, advice)
		}

		o.server.ClearFaults()
		os.Remove(o.Dir + "/hooks/pre-receive")
		config.Token = fakegithub.Token
		o.push(o.pull(config))
		o.wantJobs("a=1")
	}
}

func TestTransfersAreRetried(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	for i, fault := range []fakegithub.Fault{
		{Route: fakegithub.GitPushRoute, Times: 2, Status: 502},
		{Route: fakegithub.GitPushRoute, Times: 1, Failure: fakegithub.Drop, After: true},
		{Route: fakegithub.GitFetchRoute, Times: 2, Failure: fakegithub.Drop},
	} {
		o.server.Inject(fault)
		b := o.pull(o.machine())
		o.writeJob(b, fmt.Sprint("job", i), i)
		o.push(b)
	}
	o.wantJobs("job0=0 job1=1 job2=2")
	if commits := o.Git("rev-list", "--count", name); commits != "3" {
		t.Errorf("%s commits", commits)
	}
}

func TestABranchThatHoldsAnythingElseIsRefused(t *testing.T) {
	t.Parallel()
	marker := testkit.Write(store.MarkerFile, `{"version": 1}`)
	for want, files := range map[string][]testkit.Option{
		`it has "main.go"`:            {marker, testkit.Write("main.go", "")},
		`it has "jobs"`:               {marker, testkit.Write("jobs", "")},
		"has no perfprune-store.json": {testkit.Write("README.md", "")},
		"upgrade perfprune":           {testkit.Write(store.MarkerFile, `{"version": 2}`)},
	} {
		o := newOrigin(t)
		early := o.pull(o.machine())
		o.writeJob(early, "a", 1)
		o.Branch(name, [20]byte{})
		tip := o.Commit("Something else", files...)
		_, pullErr := Pull(t.Context(), o.machine())
		for _, err := range []error{pullErr, early.Push(t.Context())} {
			if !usage.Is(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		if o.Git("rev-parse", name) != tip.String() {
			t.Error("the branch was moved")
		}
	}
}

func TestAnEmptyBranchBecomesAStore(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	o.Branch(name, [20]byte{})
	o.Commit("Make room for results", testkit.Empty())
	b := o.pull(o.machine())
	o.writeJob(b, "a", 1)
	o.push(b)
	if got := localJobs(o.pull(o.machine())); got != "a=1" {
		t.Errorf("got %q", got)
	}
}

func TestBadNamesAndMissingAccess(t *testing.T) {
	t.Parallel()
	for _, bad := range []string{"", "a b", "../x", "refs/heads/x", "-x", "x.lock", "HEAD"} {
		if !usage.Is(CheckName(bad)) {
			t.Errorf("%q was accepted", bad)
		}
	}
	config := newOrigin(t).machine()
	config.Token = ""
	if _, err := Pull(t.Context(), config); !errors.Is(err, ErrForbidden) || !strings.Contains(err.Error(), "GH_TOKEN") {
		t.Errorf("got %v", err)
	}
	config.URL = filepath.Join(t.TempDir(), "moved.git")
	if _, err := Pull(t.Context(), config); err == nil || !strings.HasSuffix(err.Error(), "moved.git: repository not found") {
		t.Errorf("got %v", err)
	}
}

func TestTheTokenReachesNoOtherServerAndNoMessage(t *testing.T) {
	t.Parallel()
	var visited, leaked atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		visited.Store(true)
		leaked.CompareAndSwap(false, r.Header.Get("Authorization") != "")
		http.Error(w, "no "+fakegithub.Token, http.StatusForbidden)
	}))
	defer other.Close()
	first := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, other.URL+r.URL.RequestURI(), http.StatusMovedPermanently)
	}))
	defer first.Close()
	_, err := Pull(t.Context(), Config{URL: first.URL + "/o/r", Token: fakegithub.Token, Name: name, Dir: t.TempDir()})
	if err == nil || !visited.Load() || leaked.Load() || strings.Contains(err.Error(), fakegithub.Token) {
		t.Errorf("visited: %v; leaked: %v; error: %v", visited.Load(), leaked.Load(), err)
	}
}

// BenchmarkNight times what a fresh machine spends on the store in one night: pulling it, reading
// it and pushing a job. Each earlier night has a commit with 12 runs of 100 metrics.
func BenchmarkNight(b *testing.B) {
	o := newOrigin(b)
	addJob := func(s *store.Store) {
		w, err := s.Begin(store.Header{Started: time.Now()})
		for range 12 {
			run := measure.Run{Commit: o.Tip().String(), Status: measure.Succeeded}
			for m := range 100 {
				run.Metrics = append(run.Metrics, measure.Metric{Name: fmt.Sprint("BenchmarkCase", m), Unit: "ns/op", Value: float64(100000+rand.N(9000)) / 10})
			}
			err = errors.Join(err, w.AddRun(run, time.Second))
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	filler, filled := o.pull(o.machine()), 0
	for _, nights := range []int{1, 365} {
		for ; filled < nights; filled++ {
			addJob(&store.Store{Dir: filler.config.Dir})
			o.push(filler)
		}
		o.Git("gc", "--quiet")
		b.Run(fmt.Sprint(nights, " nights"), func(b *testing.B) {
			size := o.Git("rev-list", "--objects", "--disk-usage", name)
			for b.Loop() {
				night := o.pull(o.machine())
				s, err := store.Open(night.config.Dir)
				if err != nil || len(s.Jobs) < nights {
					b.Fatal(err)
				}
				addJob(s)
				o.push(night)
			}
			b.Log("bytes on the server:", size)
		})
	}
}
