package prune_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/window"
)

func (s *scene) onlyPath(spec string) { s.options.Paths, _ = pathspec.Parse([]string{spec}) }

func (s *scene) wantQueue(commits ...history.Hash) {
	s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, commits...) }
}

func TestTip(t *testing.T) {
	// revertAround commits a change, something else, and the revert of the change.
	revertAround := func(s *scene, between testkit.Option) (applied, other, revert history.Hash) {
		return s.Commit("Raise", raiseParse), s.Commit("Other", between), s.Commit(`Revert "Raise"`, lowerParse)
	}
	docs := testkit.Write("docs/page.md", "text\n")
	playScenes(t, map[string]func(*scene){
		"head reverts what the commit below was built with": func(s *scene) {
			applied, slow, revert := revertAround(s, widen)
			s.expect(prune.Reverted, applied)
			s.expect(prune.Recent, slow)
			s.expect(prune.Tip, revert)
			s.expect(prune.Duplicate, revert)
		},
		"the commit below has head's files": func(s *scene) {
			s.expect(prune.Recent, s.Commit("Slow", widen))
			s.expect(prune.Reverted, s.Commit("Raise", raiseParse), s.Commit(`Revert "Raise"`, lowerParse))
		},
		"a later commit has them": func(s *scene) {
			_, slow, _ := revertAround(s, widen)
			s.wantQueue(s.Commit("Later"), slow)
		},
		"the baseline has them": func(s *scene) {
			s.Commit("Raise", raiseParse)
			s.Commit(`Revert "Raise"`, lowerParse)
			s.wantQueue()
		},
		"later commits are off the path or skipped": func(s *scene) {
			s.onlyPath("code.go")
			_, slow, revert := revertAround(s, widen)
			s.Commit("Document", docs)
			s.Commit(`Revert "Document"`, testkit.Remove("docs/page.md"))
			s.options.Skip = []string{s.Commit("Broken", raiseFormat).String()}
			s.wantQueue(revert, slow)
		},
		"the files differ only off the path": func(s *scene) {
			s.onlyPath("code.go")
			slow := s.Commit("Slow", widen)
			revertAround(s, docs)
			s.wantQueue(slow)
		},
		"the commit below is measured and not listed": func(s *scene) {
			_, slow, revert := revertAround(s, widen)
			s.options.Measured = []window.Entry{{Hash: slow.String()}}
			s.expect(prune.Tip, revert)
		},
		"it is measured itself": func(s *scene) {
			_, slow, revert := revertAround(s, widen)
			s.options.Measured = []window.Entry{{Hash: revert.String()}}
			s.wantQueue(slow)
		},
		"it is the budget's newest candidate": func(s *scene) {
			_, _, revert := revertAround(s, widen)
			s.options.Budget = 1
			s.wantQueue(revert)
		},
		"head is backported": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit("[1.x] Raise", raiseParse) })
			s.expect(prune.Recent, s.Commit("Slow", widen))
			s.expect(prune.Tip, s.Commit("Raise", raiseParse))
		},
		"all is backported, but the baseline has more": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit("[1.x] Raise", raiseParse); s.Commit("Only here", widen) })
			s.wantQueue(s.Commit("Raise", raiseParse))
		},
	})
}

func TestReleaseBranchOfTheDefaultBaseline(t *testing.T) {
	playScenes(t, map[string]func(*scene){
		"what it reverted stays, and so does what it took": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit("Harmless", raiseFormat))
			s.expect(prune.UndoneInBaseline, s.Commit("Raise", raiseParse))
			s.release(s.Tip(), func() {
				s.Commit(`Revert "Raise"`, lowerParse)
				s.Commit("[2.x] Widen", widen)
				s.Tag("v2.0")
			})
			s.options.Window.Baseline = ""
			s.expect(prune.Recent, s.Commit("Widen", widen), s.Commit("Later"))
		},
		"it was merged back without its revert": func(s *scene) {
			s.expect(prune.UndoneInBaseline, s.Commit("Raise", raiseParse))
			s.release(s.Tip(), func() { s.Commit(`Revert "Raise"`, lowerParse); s.Tag("v2.0") })
			s.options.Window.Baseline = ""
			s.Merge("release", "Merge the release", raiseParse)
		},
		"it was merged back with its revert": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit("Raise", raiseParse))
			s.release(s.Tip(), func() { s.expect(prune.InBaseline, s.Commit(`Revert "Raise"`, lowerParse)); s.Tag("v2.0") })
			s.options.Window.Baseline = ""
			s.Merge("release", "Merge the release")
		},
	})
}

func TestCommitsThatLandedAfterTheirDate(t *testing.T) {
	// pushLate makes a commit, and pushes it a month later with a merge of main. It returns the
	// commit, and its parent, which was on main all along.
	pushLate := func(s *scene, subject string, onMain func()) (late, old history.Hash) {
		old = s.Commit("Landed long ago")
		s.Commit("Not pulled yet")
		s.Branch("local", old)
		late = s.Commit("Pushed late")
		s.Clock = s.Clock.AddDate(0, 1, 0)
		s.options.Window.Baseline, s.options.Window.Cutoff = "", s.Clock
		s.Switch("main")
		onMain()
		s.Switch("local")
		s.Branch("main", s.Merge("main", subject))
		return late, old
	}
	scenes := map[string]func(*scene){
		"a commit is dated before its parent": func(s *scene) {
			s.expect(prune.TooOld, s.Commit("Old"))
			s.options.Window.Cutoff = s.Clock
			s.expect(prune.Recent, s.Commit("Parent"))
			for range 3 {
				s.expect(prune.Recent, s.Commit("Child", testkit.Dated(time.Unix(1e6, 0)), testkit.Empty()))
			}
		},
		"GitHub landed pull requests on the second parent": func(s *scene) {
			late, old := pushLate(s, "Sync", func() { s.Commit("Tune (#7)", testkit.ByGitHub()) })
			s.expect(prune.Recent, late)
			s.expect(prune.TooOld, old)
		},
		"the foxtrot merge has a wrong date too": func(s *scene) {
			late, _ := pushLate(s, "Merge branch 'main' into local", func() { s.Commit("Recent"); s.Clock = testkit.Epoch })
			s.expect(prune.Recent, late)
		},
		"a pull request landed it, and then its branch became main": func(s *scene) {
			late, _ := pushLate(s, "Merge branch 'main' into local", func() { s.Merge("local", "Merge pull request #7 from octo/local") })
			s.expect(prune.Recent, late)
		},
		"one foxtrot merge is behind another": func(s *scene) {
			late, old := pushLate(s, "Merge branch 'main' into local", func() {})
			s.Branch("second", old)
			s.expect(prune.Recent, late, s.Commit("Also pushed late", testkit.Dated(testkit.Epoch)))
			s.Branch("main", s.Merge("main", "Merge branch 'main' into second"))
			s.expect(prune.TooOld, old)
		},
		"a revert's target only seems to have landed with a foxtrot merge": func(s *scene) {
			s.Branch("local", s.Tip())
			s.Commit("Pushed late")
			s.Switch("main")
			s.expect(prune.Recent, s.Commit("Raise", raiseParse))
			s.options.Window.Cutoff = s.Clock
			s.Switch("local")
			s.Branch("main", s.Merge("main", "Merge branch 'main' into local"))
			s.expect(prune.Recent, s.Commit(`Revert "Raise"`, lowerParse), s.Commit("Later"))
		},
		"the foxtrot merge is before the cutoff": func(s *scene) {
			late, old := pushLate(s, "Merge branch 'main' into local", func() {})
			s.options.Window.Cutoff = s.Clock
			s.expect(prune.TooOld, late, old)
			s.expect(prune.Recent, s.Commit("Recent"))
		},
		"a pull request has pull requests in it": func(s *scene) {
			first, _ := pushLate(s, "Merge pull request #8 from octo/next", func() { s.Commit("Tune (#7)", testkit.ByGitHub()) })
			s.expect(prune.TooOld, first)
		},
		"a fork's pull requests are merged": func(s *scene) {
			s.Commit("Ours (#900)", testkit.ByGitHub())
			first, _ := pushLate(s, "Sync", func() { s.Commit("Theirs (#3)", testkit.ByGitHub()) })
			s.expect(prune.TooOld, first)
		},
		"a maintenance branch is merged forward": func(s *scene) {
			s.Branch("stable", s.Tip())
			s.Commit("Mend (#8)", testkit.ByGitHub())
			s.Switch("main")
			s.expect(prune.TooOld, s.Commit("Tune (#7)", testkit.ByGitHub()))
			s.options.Window.Cutoff = s.Clock
			s.expect(prune.Recent, s.Merge("stable", "Merge branch 'stable'"))
		},
		"another project's main is merged": func(s *scene) {
			s.expect(prune.TooOld, s.Commit("Old"))
			s.Branch("library", history.Hash{})
			s.Commit("Start the library (#7)", testkit.ByGitHub())
			s.Switch("main")
			s.options.Window.Cutoff = s.Clock
			s.expect(prune.Recent, s.Merge("library", "Merge branch 'main' of https://example.com/octo/library"))
		},
		"main is merged into head's branch": func(s *scene) {
			first, _ := pushLate(s, "Merge branch 'main' into local", func() {})
			s.options.Window.Head = "local"
			s.expect(prune.TooOld, first)
		},
		"head is a hash": func(s *scene) {
			late, _ := pushLate(s, "Merge remote-tracking branch 'origin/main'", func() {})
			s.options.Window.Start = s.Tip().String()
			s.expect(prune.Recent, late)
		},
	}
	for subject, want := range map[string]prune.Reason{
		"Merge branch 'main' of github.com:octo/perf":          prune.Recent,
		"Merge branch 'master' into local":                     prune.Recent,
		"Merge branch 'trunk' of ../perf into trunk":           prune.Recent,
		"Merge remote-tracking branch 'upstream/main' into x":  prune.Recent,
		"Merge origin/main into local":                         prune.Recent,
		"chore: merge main into local":                         prune.Recent,
		`Merged branch "main" into local`:                      prune.Recent,
		"Merge https://github.com/octo/perf":                   prune.Recent,
		"Merge branch 'maintenance'":                           prune.TooOld,
		"Merge branch 'topic' of github.com:someone/perf":      prune.TooOld,
		"Merge pull request #7 from someone/main":              prune.TooOld,
		"Merge remote-tracking branch 'origin/fast' into main": prune.TooOld,
	} {
		scenes[subject] = func(s *scene) {
			first, _ := pushLate(s, subject, func() { s.Commit("Recent") })
			s.expect(want, first)
		}
	}
	playScenes(t, scenes)
}

func TestFoxtrotMergeOfADetachedHead(t *testing.T) {
	s := newScene(t)
	start := s.Tip()
	s.Branch("topic", start)
	late := s.Commit("Pushed late")
	s.Clock = s.Clock.AddDate(0, 1, 0)
	cutoff := s.Clock
	s.Branch("develop", start)
	s.Commit("Recent")
	s.Switch("topic")
	s.Branch("develop", s.Merge("develop", "Merge branch 'develop' into topic"))
	s.options.Window = window.Options{Start: s.Tip().String(), Cutoff: cutoff}
	s.Switch("main")
	s.expect(prune.Recent, late)
	s.verify(t, localSource(t, s.Dir))
}

func TestMergesThatMoveFiles(t *testing.T) {
	// subtree merges a library with two commits into vendor/lib.
	subtree := func(s *scene) (hot, documentation history.Hash) {
		s.Branch("library", history.Hash{})
		hot = s.Commit("Slow", testkit.Write("src/hot.c", "slow\n"))
		documentation = s.Commit("Document", testkit.Write("docs/page.md", "text\n"))
		s.Switch("main")
		s.Merge("library", "Merge the library", testkit.Remove("src/hot.c"), testkit.Remove("docs/page.md"),
			testkit.Write("vendor/lib/src/hot.c", "slow\n"), testkit.Write("vendor/lib/docs/page.md", "text\n"))
		return hot, documentation
	}
	playScenes(t, map[string]func(*scene){
		"a subtree lands under the path": func(s *scene) {
			hot, documentation := subtree(s)
			s.onlyPath("vendor/lib/src")
			s.expect(prune.Recent, hot)
			s.expect(prune.OffPath, documentation)
		},
		"a subtree lands elsewhere": func(s *scene) {
			hot, documentation := subtree(s)
			s.onlyPath("code.go")
			s.expect(prune.OffPath, hot, documentation)
		},
		"the subtree's merge is inside a pull request": func(s *scene) {
			start := s.Tip()
			hot, _ := subtree(s)
			s.Branch("topic", s.Tip())
			s.Branch("main", start)
			s.Merge("topic", "Merge pull request #5 from octo/topic")
			s.onlyPath("vendor")
			s.expect(prune.Recent, hot)
		},
		"main has renamed the file": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.expect(prune.Recent, s.Commit("Slow", widen))
			s.Switch("main")
			s.Commit("Rename", testkit.Remove("code.go"), testkit.Write("engine/parser.go", code))
			s.Merge("topic", "Merge topic", testkit.Remove("code.go"), testkit.Replace("engine/parser.go", "width := 1", "width := 2"))
			s.onlyPath("engine")
		},
		"an ordinary merge has files of one name": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.expect(prune.Recent, s.Commit("Engine", testkit.Write("engine/code.go", code)))
			s.expect(prune.OffPath, s.Commit("Widen", widen))
			s.Switch("main")
			s.Merge("topic", "Merge topic")
			s.onlyPath("engine")
		},
	})
}

func TestQueuedCommitsThatForkedBeforeTheBaseline(t *testing.T) {
	for _, baseline := range []string{"v2", "release"} {
		playScenes(t, map[string]func(*scene){baseline: func(s *scene) {
			s.Branch("early", s.Tip())
			first, second := s.Commit("First"), s.Commit("Second")
			s.Switch("main")
			s.Commit("Speed up")
			s.release(s.Tag("v2"), func() { s.Commit("Release") })
			s.options.Window.Baseline = baseline
			s.expect(prune.Recent, first, second, s.Merge("early", "Merge early"))
			s.check = func(t *testing.T, r *prune.Result) {
				wantWarning(t, r, fmt.Sprintf("forked before the baseline %s: %s, %s.", baseline, first.Short(), second.Short()))
				if said := strings.Contains(r.Baseline.How, "head does not contain"); len(r.Warnings) != 1 || said != (baseline == "release") {
					t.Errorf("the baseline is %q, and the warnings are %q", r.Baseline.How, r.Warnings)
				}
			}
		}})
	}
}
