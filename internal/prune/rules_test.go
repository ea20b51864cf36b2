package prune_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

func TestRules(t *testing.T) {
	playScenes(t, map[string]func(*scene){
		"the baseline itself, by an annotated tag": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit("Release"))
			s.Git("tag", "--annotate", "--message=Two", "v2")
			s.options.Window.Baseline = "v2"
			s.expect(prune.Recent, s.Commit("Next"))
		},
		"the cutoff's own second is inside": func(s *scene) {
			s.options.Window.Baseline, s.options.Window.Cutoff = "", s.Clock
			s.expect(prune.TooOld, s.Commit("A second before", testkit.Dated(s.options.Window.Cutoff.Add(-time.Second))))
			s.expect(prune.Recent, s.Commit("At the cutoff", testkit.Dated(s.options.Window.Cutoff)))
		},
		"a shared title is no duplicate": func(s *scene) {
			first := s.Commit("Tune (#1)")
			s.expect(prune.Recent, first, s.Commit("Tune (#1)"))
			s.expect(prune.Duplicate, first)
		},
		"only commits of head are queued": func(s *scene) {
			merged := s.Commit("Merged")
			s.Branch("stranger", merged)
			asked, stray := s.Commit("Asked for"), s.Commit("Anyone's")
			s.options.Keep = []string{asked.Short(), "#99"}
			s.expect(prune.Recent, merged)
			s.expect(prune.Forced, asked)
			s.expect(prune.Unmerged, stray)
			s.expect(prune.Unknown, history.Hash{1})
			s.check = func(t *testing.T, r *prune.Result) {
				wantQueue(t, r, merged, asked)
				wantWarning(t, r, stray.Short()+"): not in main")
				wantWarning(t, r, "0100000000): not found")
				wantWarning(t, r, "--keep #99 names no listed commit")
			}
		},
		"paths, with a merge against its first parent": func(s *scene) {
			s.options.Paths, _ = pathspec.Parse([]string{"*.go", ":!vendor"})
			s.Branch("docs", s.Tip())
			s.expect(prune.OffPath, s.Commit("Docs", testkit.Write("docs/a.md", "a")), s.Commit("Vendor", testkit.Write("vendor/a.go", "a")))
			s.Switch("main")
			s.expect(prune.Recent, s.Commit("Code", testkit.Write("deep/down/a.go", "a")))
			s.expect(prune.OffPath, s.Merge("docs", "Merge docs"), s.Commit("Nothing", testkit.Empty()))
			s.expect(prune.Recent, s.Commit("Move out", testkit.Remove("code.go"), testkit.Write("code.txt", code)))
		},
		"skip, measured and keep": func(s *scene) {
			from := s.Commit("One (#1)")
			s.expect(prune.Recent, from)
			s.expect(prune.Skipped, s.Commit("Two (#2)"), s.Commit("Three (#3)"))
			s.options.Skip = []string{from.String() + ".." + s.Tip().String(), "#4", "#7"}
			s.expect(prune.Skipped, s.Commit("Four (#4)"))
			s.expect(prune.Measured, s.Commit("Five (#5)"))
			s.options.Measured = []window.Entry{{Hash: s.Tip().Short()}, {PR: 6}, {PR: 1, Repo: "other/project"}}
			s.expect(prune.Measured, s.Commit("Six (#6)"))
			s.options.Keep = []string{"#7"}
			s.expect(prune.Forced, s.Commit("Seven (#7)"))
		},
		"unlisted commits are those that would be kept": func(s *scene) {
			hole := s.Commit("A hole")
			s.Commit("Raise", raiseParse)
			s.Commit(`Revert "Raise"`, lowerParse)
			s.options.Measured = []window.Entry{{Hash: s.Commit("Measured").String()}}
			s.expect(prune.Recent, s.Commit("Listed"))
			s.check = func(t *testing.T, r *prune.Result) {
				if len(r.Unlisted) != 1 || r.Unlisted[0].Hash != hole {
					t.Errorf("unlisted: %v", r.Unlisted)
				}
			}
		},
		"order follows ancestry": func(s *scene) {
			parent, child := s.Commit("Parent"), s.Commit("Child", testkit.Dated(testkit.Epoch.AddDate(-1, 0, 0)))
			s.options.Order = prune.Oldest
			s.expect(prune.Recent, child, parent)
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, parent, child) }
		},
		"with no listing, the first-parent line": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.Commit("Inside")
			s.Switch("main")
			direct, merge := s.Commit("Direct"), s.Merge("topic", "Merge topic")
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, merge, direct) }
		},
		"a second run with a budget takes others": func(s *scene) {
			var line []history.Hash
			for range 7 {
				line = append(line, s.Commit("Work"))
			}
			s.options.Budget = 2
			s.options.Measured = []window.Entry{{Hash: line[6].String()}, {Hash: line[3].String()}}
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, line[5], line[1]) }
		},
		"forced commits use the budget": func(s *scene) {
			forced := s.Commit("Forced")
			s.Commit("Deferred")
			newest := s.Commit("Newest")
			s.options.Budget, s.options.Keep = 2, []string{forced.String()}
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, newest, forced) }
		},
	})
}

func TestShallowCloneNeverCallsHiddenCommitsStale(t *testing.T) {
	s := newScene(t)
	hidden := s.Commit("In the baseline, but hidden")
	s.Commit("Also hidden")
	s.options.Window.Baseline = s.Commit("The baseline").String()
	s.expect(prune.Unknown, hidden)
	s.expect(prune.InBaseline, s.Tip())
	s.expect(prune.Recent, s.Commit("Recent"))
	s.check = func(t *testing.T, r *prune.Result) {
		if wantWarning(t, r, "git fetch --unshallow"); !r.QueueIncomplete || !r.IsPartial() {
			t.Error("the result does not say that it is short")
		}
	}
	clone := s.Clone("--depth=2")
	s.verify(t, localSource(t, clone))
	// Fetched by itself the commit exists, but nothing shows where it belongs.
	testkit.Git(t, clone, "fetch", "--quiet", "--depth=1", "origin", hidden.String())
	s.verify(t, localSource(t, clone))

	s.entries = s.entries[:1]
	if _, err := s.prune(t, localSource(t, s.Clone("--depth=1"))); !errors.Is(err, history.ErrShallow) {
		t.Errorf("with nothing in sight, got %v", err)
	}
}

func TestListingOfAnotherRepository(t *testing.T) {
	s := newScene(t)
	s.expect(prune.Unknown, history.Hash{1}, history.Hash{2})
	if _, err := s.prune(t, localSource(t, s.Dir)); !usage.Is(err) || !strings.Contains(err.Error(), "another repository") {
		t.Errorf("got %v", err)
	}
}
