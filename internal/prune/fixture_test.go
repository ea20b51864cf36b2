package prune_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

const repository = "octo/perf"

func localSource(t *testing.T, dir string) history.Source {
	t.Helper()
	repo, err := gitrepo.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func remoteSource(t *testing.T, server *fakegithub.Server) history.Source {
	t.Helper()
	client, err := githubapi.New(githubapi.ConfigFromEnv(server.Getenv), repository)
	if err != nil {
		t.Fatal(err)
	}
	return remote.New(client)
}

// scene is a repository under construction, the options to prune it by, and what should come of it.
type scene struct {
	*testkit.Repo
	options prune.Options
	entries []listing.Entry
	want    []expectation
	pulls   []fakegithub.Pull
	// unhinted says that no message hints at a proof, so that the API cannot find it.
	unhinted bool
	// check, if set, looks at the rest of the result.
	check func(t *testing.T, r *prune.Result)
}

type expectation struct {
	reason  prune.Reason
	pr      int          // -1 for any
	landing history.Hash // zero for any
}

const code = `func parse() {
	limit := 10
	run(limit)
}

func format() {
	limit := 10
	run(limit)
}

func other() {
	width := 1
}
`

// newScene starts with one commit, tagged v1, that has the file code.go.
func newScene(t *testing.T) *scene {
	s := &scene{Repo: testkit.NewRepo(t)}
	s.Commit("Start", testkit.Write("code.go", code), testkit.Write("tool.sh", "true\n"))
	s.Tag("v1")
	s.options.Window.Baseline = "v1"
	return s
}

// Edits to code.go.
var (
	raiseParse  = testkit.Replace("code.go", "parse() {\n\tlimit := 10", "parse() {\n\tlimit := 20")
	lowerParse  = testkit.Replace("code.go", "parse() {\n\tlimit := 20", "parse() {\n\tlimit := 10")
	raiseFormat = testkit.Replace("code.go", "format() {\n\tlimit := 10", "format() {\n\tlimit := 20")
	lowerFormat = testkit.Replace("code.go", "format() {\n\tlimit := 20", "format() {\n\tlimit := 10")
	widen       = testkit.Replace("code.go", "width := 1", "width := 2")
)

// expect lists commits, which should all get one reason.
func (s *scene) expect(reason prune.Reason, commits ...history.Hash) {
	for _, commit := range commits {
		s.expectEntry(listing.Entry{Hash: commit.String()}, expectation{reason: reason, pr: -1})
	}
}

// expectPR lists a recent commit, which should get that pull request and that landing's date.
func (s *scene) expectPR(commit history.Hash, pr int, landing history.Hash) {
	s.expectEntry(listing.Entry{Hash: commit.String()}, expectation{prune.Recent, pr, landing})
}

func (s *scene) expectEntry(entry listing.Entry, want expectation) {
	entry.Line = len(s.entries) + 1
	s.entries, s.want = append(s.entries, entry), append(s.want, want)
}

// release builds a branch from a commit, makes its tip the baseline, and returns to main.
func (s *scene) release(from history.Hash, build func()) {
	s.Branch("release", from)
	build()
	s.Switch("main")
	s.options.Window.Baseline = "release"
}

func (s *scene) prune(t *testing.T, source history.Source) (*prune.Result, error) {
	options := s.options
	options.Window.Repository = repository
	options.Window.Now = cmp.Or(options.Window.Now, s.Clock.AddDate(0, 1, 0))
	if s.entries == nil {
		return prune.Run(t.Context(), source, nil, options)
	}
	return prune.Run(t.Context(), source, &listing.Listing{Entries: s.entries}, options)
}

// playScenes runs each scene on a clone and through the API.
func playScenes(t *testing.T, scenes map[string]func(*scene)) {
	for name, build := range scenes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			build(s)
			if testing.Short() && s.pulls == nil { // the server would skip the whole scene
				s.verify(t, localSource(t, s.Dir))
				return
			}
			server := fakegithub.New(t, s.Dir, fakegithub.Options{Repository: repository})
			for _, pull := range s.pulls {
				server.AddPull(pull)
			}
			t.Run("git", func(t *testing.T) { s.verify(t, localSource(t, s.Dir)) })
			for i, want := range s.want {
				if s.unhinted && (want.reason == prune.Reverted || want.reason == prune.Backported) {
					s.want[i].reason = prune.Recent
				}
			}
			t.Run("github", func(t *testing.T) { s.verify(t, remoteSource(t, server)) })
		})
	}
}

func (s *scene) verify(t *testing.T, source history.Source) {
	result, err := s.prune(t, source)
	if err != nil {
		t.Fatal(err)
	}
	if s.check != nil {
		s.check(t, result)
	}
	if s.entries == nil {
		return
	}
	for _, c := range result.Commits {
		want := s.want[c.Entry]
		if c.Reason != want.reason || want.pr >= 0 && c.PR != want.pr || c.Detail == "" {
			t.Errorf("%q is %s (%s) with PR %d, want %s with PR %d", c.Subject, c.Reason, c.Detail, c.PR, want.reason, want.pr)
		}
		if !want.landing.IsZero() {
			if date := s.Git("log", "-1", "--format=%ct", want.landing.String()); fmt.Sprint(c.MergedAt.Unix()) != date {
				t.Errorf("%q was merged at %s, want the date of %s", c.Subject, c.MergedAt.Format(time.RFC3339), want.landing)
			}
		}
	}
}

func wantQueue(t *testing.T, r *prune.Result, want ...history.Hash) {
	t.Helper()
	var got []history.Hash
	for _, c := range r.Queue() {
		got = append(got, c.Hash)
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("the queue is %v, want %v", got, want)
	}
}

func wantWarning(t *testing.T, r *prune.Result, text string) {
	t.Helper()
	if !strings.Contains(strings.Join(r.Warnings, "\n"), text) {
		t.Errorf("no warning says %q: %q", text, r.Warnings)
	}
}
