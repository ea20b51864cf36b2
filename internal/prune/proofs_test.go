package prune_test

import (
	"testing"

	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
)

func TestReverts(t *testing.T) {
	const raise, revert = "Raise the limit (#1)", `Revert "Raise the limit (#1)" (#2)`
	playScenes(t, map[string]func(*scene){
		"exact pair with an edit to the same file between": func(s *scene) {
			applied, between, undone := s.Commit(raise, raiseParse), s.Commit("Widen", widen), s.Commit(revert, lowerParse)
			s.expect(prune.Reverted, applied, undone)
			s.expect(prune.Recent, between, s.Commit("Later"))
			s.check = func(t *testing.T, r *prune.Result) {
				if r.Commits[0].Related != undone || r.Commits[1].Related != applied {
					t.Error("the halves do not name each other")
				}
			}
		},
		"the other half is not listed": func(s *scene) {
			s.expect(prune.Reverted, s.Commit(raise, raiseParse))
			s.Commit(revert, lowerParse)
		},
		"no message says revert": func(s *scene) {
			s.unhinted = true
			s.expect(prune.Reverted, s.Commit("Try a higher limit", raiseParse), s.Commit("Tune", lowerParse))
		},
		"named only by a Phabricator revision": func(s *scene) {
			s.expect(prune.Reverted, s.Commit("Raise\n\nDifferential Revision: D1234567", raiseParse), s.Commit("Revert D1234567", lowerParse))
		},
		"the revert is after head": func(s *scene) {
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
			s.options.Window.Head = s.Tip().String()
			s.expect(prune.Unmerged, s.Commit(revert, lowerParse))
		},
		"the target is in the baseline": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit(raise, raiseParse))
			s.options.Window.Baseline = s.Tip().String()
			s.expect(prune.Recent, s.Commit(revert, lowerParse))
		},
		"a revert of the baseline, then a reapply": func(s *scene) {
			s.options.Window.Baseline = s.Commit(raise, raiseParse).String()
			undone := s.Commit(revert, lowerParse)
			s.expect(prune.Recent, undone, s.Commit("Reapply the limit (#3)\n\nThis reverts commit "+undone.String(), raiseParse))
		},
		"a revert of the baseline, a reapply, and a second revert": func(s *scene) {
			s.options.Window.Baseline = s.Commit(raise, raiseParse).String()
			s.expect(prune.Recent, s.Commit(revert, lowerParse))
			again := s.Commit("Reapply the limit (#3)\n\nThis reverts commit "+s.Tip().String(), raiseParse)
			s.expect(prune.Recent, again, s.Commit("Revert the limit again\n\nThis reverts commit "+again.String(), lowerParse), s.Commit("Later"))
		},
		"the target is before the cutoff": func(s *scene) {
			s.expect(prune.TooOld, s.Commit(raise, raiseParse))
			s.options.Window.Cutoff = s.Clock
			s.expect(prune.Recent, s.Commit(revert, lowerParse))
		},
		"of apply, revert and reapply, the reapply stays": func(s *scene) {
			s.expect(prune.Reverted, s.Commit(raise, raiseParse), s.Commit(revert, lowerParse))
			s.expect(prune.Recent, s.Commit(`Reapply "Raise the limit (#1)" (#2) (#3)`, raiseParse))
		},
		"the revert adds code too": func(s *scene) {
			applied := s.Commit(raise, raiseParse)
			s.expect(prune.Recent, applied, s.Commit(revert+"\n\nThis reverts commit "+applied.String(), lowerParse, widen))
		},
		"the inverse edit in another function": func(s *scene) {
			s.options.Window.Baseline = s.Commit("Prepare", raiseFormat).String()
			s.expect(prune.Recent, s.Commit(raise, raiseParse), s.Commit(revert, lowerFormat))
		},
		"two changes of whitespace": func(s *scene) {
			s.expect(prune.Recent,
				s.Commit(raise, testkit.Replace("code.go", "\twidth", "\t width")),
				s.Commit(revert, testkit.Replace("code.go", "\t width", "\t  width")))
		},
		"a mode that is set back": func(s *scene) {
			s.expect(prune.Reverted, s.Commit(raise, testkit.Chmod("tool.sh", 0o100755)))
			s.Commit("Edit the tool", testkit.Write("tool.sh", "false\n"))
			s.expect(prune.Reverted, s.Commit(revert, testkit.Chmod("tool.sh", 0o100644)))
		},
		"a mode that is not set back": func(s *scene) {
			s.expect(prune.Recent, s.Commit(raise, raiseParse, testkit.Chmod("code.go", 0o100755)), s.Commit(revert, lowerParse))
		},
		"binary contents": func(s *scene) {
			s.Commit("Add a model", testkit.Write("model.bin", "\x00one"))
			s.expect(prune.Recent, s.Commit(raise, testkit.Write("model.bin", "\x00two")), s.Commit(revert, testkit.Write("model.bin", "\x00eno")))
		},
		"a file added and removed": func(s *scene) {
			s.expect(prune.Reverted, s.Commit(raise, testkit.Write("new.go", "x\n")), s.Commit(revert, testkit.Remove("new.go")))
		},
		"empty commits": func(s *scene) {
			s.expect(prune.Recent, s.Commit(raise, testkit.Empty()), s.Commit(revert, testkit.Empty()))
		},
		"a merge threw the revert away": func(s *scene) {
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
			s.Branch("topic", s.Tip())
			s.expect(prune.Recent, s.Commit(revert, lowerParse))
			s.Switch("main")
			s.Merge("topic", "Merge, keeping ours", raiseParse)
		},
		"a reland and its revert": func(s *scene) {
			s.expect(prune.Reverted, s.Commit("Reland the limit (#3)", raiseParse), s.Commit(`Revert "Reland the limit (#3)"`, lowerParse))
		},
		"a revert of the baseline that mentions the window": func(s *scene) {
			applied := s.Commit(raise, raiseParse)
			s.options.Window.Baseline = applied.String()
			s.Commit("Widen (#4)", widen)
			undone := s.Commit(revert+"\n\nIt broke #4.\nThis reverts commit "+applied.String(), lowerParse)
			s.expect(prune.Recent, undone, s.Commit("Reapply the limit\n\nThis reverts commit "+undone.String(), raiseParse))
		},
		"a merge does not pair": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.expect(prune.Reverted, s.Commit(raise, raiseParse))
			s.Switch("main")
			s.expect(prune.Recent, s.Merge("topic", "Merge pull request #1 from octo/topic"))
			s.expect(prune.Reverted, s.Commit(revert, lowerParse))
			s.expect(prune.Recent, s.Commit("Later"))
		},
		"reapplied after a whole merge was reverted": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.expect(prune.Recent, s.Commit(raise, raiseParse), s.Commit("Raise more", raiseFormat))
			s.Switch("main")
			merge := s.Merge("topic", "Merge branch 'topic'")
			s.expect(prune.Recent, s.Commit("Revert \"Merge branch 'topic'\"\n\nThis reverts commit "+merge.String(), lowerParse, lowerFormat))
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
	})
}

func TestReleaseBranches(t *testing.T) {
	const raise, backport, revert = "Raise the limit (#1)", "[1.x] Raise the limit (#1) (#5)", `Revert "Raise the limit (#1)" (#2)`
	addNote, removeNote := testkit.Write("notes/limit.md", "Higher.\n"), testkit.Remove("notes/limit.md")
	playScenes(t, map[string]func(*scene){
		"a backport onto other contents": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse) })
			s.expect(prune.Recent, s.Commit("Widen", widen))
			s.expect(prune.Backported, s.Commit(raise, raiseParse))
			s.expect(prune.Recent, s.Commit("Later"))
		},
		"a backport under another title": func(s *scene) {
			s.unhinted = true
			s.release(s.Tip(), func() { s.Commit("Allow larger inputs", raiseParse) })
			s.expect(prune.Backported, s.Commit(raise, raiseParse))
		},
		"a backport that was built upon": func(s *scene) {
			s.release(s.Tip(), func() {
				s.Commit(backport, raiseParse)
				s.Commit("Go further", testkit.Replace("code.go", ":= 20", ":= 30"))
			})
			s.expect(prune.Backported, s.Commit(raise, raiseParse))
		},
		"the backport comes after the baseline": func(s *scene) {
			s.release(s.Tip(), func() {
				s.Commit("Set the version", widen)
				s.Tag("v1.1")
				s.Commit(backport, raiseParse)
			})
			s.options.Window.Baseline = "v1.1"
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"the same title, another place": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseFormat) })
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"the backport was reverted": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse); s.Commit(revert, lowerParse) })
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"the backport was undone among other changes": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse); s.Commit("Stabilise", lowerParse, widen) })
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"a revert of what was backported is the change": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse) })
			s.expect(prune.Backported, s.Commit(raise, raiseParse))
			s.expect(prune.Recent, s.Commit(revert, lowerParse), s.Commit(raise, raiseParse))
		},
		"a revert of what was backported in part is the change too": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit("Allow larger inputs", raiseParse) })
			s.expect(prune.Recent, s.Commit(raise, raiseParse, raiseFormat), s.Commit(revert, lowerParse, lowerFormat))
		},
		"a pair that the branch never saw": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit("Set the version", widen) })
			s.expect(prune.Reverted, s.Commit(raise, raiseParse), s.Commit(revert, lowerParse))
		},
		"the release deleted the backport's note": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse, addNote); s.Commit("Release", removeNote) })
			s.expect(prune.Backported, s.Commit(raise, raiseParse, addNote))
		},
		"the backport's file was deleted": func(s *scene) {
			s.release(s.Tip(), func() { s.Commit(backport, raiseParse); s.Commit("Drop it", testkit.Remove("code.go")) })
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"a revert on the branch that leaves a remark": func(s *scene) {
			remark := func(function string) testkit.Option {
				return testkit.Replace("code.go", function+"() {\n\tlimit := 20", function+"() {\n\tlimit := 10 // for now")
			}
			s.expect(prune.UndoneInBaseline, s.Commit("Raise more (#7)", raiseFormat))
			s.release(s.Tip(), func() {
				s.Commit(backport, raiseParse)
				s.Commit(revert, remark("parse"))
				s.Commit(`Revert "Raise more (#7)"`, remark("format"))
			})
			s.expect(prune.Recent, s.Commit(raise, raiseParse))
		},
		"reverted on the branch, while head has most of it": func(s *scene) {
			s.expect(prune.UndoneInBaseline, s.Commit(raise, raiseParse, raiseFormat))
			s.release(s.Tip(), func() { s.Commit(revert, lowerParse, lowerFormat) })
			s.Commit("Lower one", lowerFormat)
		},
		"a listed merge, of which the branch reverted one commit": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.Commit(raise, raiseParse)
			s.Commit("Widen", widen)
			s.Switch("main")
			s.expect(prune.UndoneInBaseline, s.Merge("topic", "Merge branch 'topic'"))
			s.release(s.Tip(), func() { s.Commit(revert, lowerParse) })
		},
		"a revert that was itself backported": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit(raise, raiseParse))
			s.release(s.Tip(), func() { s.Commit("[1.x] "+revert, lowerParse) })
			s.expect(prune.Backported, s.Commit(revert, lowerParse))
		},
		"reverted on the release branch only": func(s *scene) {
			applied := s.Commit(raise, raiseParse)
			s.release(applied, func() { s.Commit(revert, lowerParse) })
			s.expect(prune.UndoneInBaseline, applied)
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, applied) }
		},
		"its merge was reverted on the release branch": func(s *scene) {
			s.Branch("topic", s.Tip())
			s.expect(prune.UndoneInBaseline, s.Commit(raise, raiseParse), s.Commit("Raise more", raiseFormat))
			s.Switch("main")
			merge := s.Merge("topic", "Merge branch 'topic'")
			s.release(merge, func() { s.Commit("Revert the topic\n\nThis reverts commit "+merge.String(), lowerParse, lowerFormat) })
		},
		"a message alone undoes nothing": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit(raise, raiseParse))
			s.release(s.Tip(), func() { s.Commit(revert, widen) })
		},
		"the fork point and the branch's own commit": func(s *scene) {
			s.expect(prune.InBaseline, s.Commit(raise, raiseParse))
			s.release(s.Tip(), func() { s.expect(prune.InBaseline, s.Commit("Set the version", widen)) })
			s.Commit("Go on")
		},
	})
}

func TestMissingContentsMeanKeep(t *testing.T) {
	s := newScene(t)
	s.expect(prune.Recent, s.Commit("Raise the limit", raiseParse), s.Commit("Widen", widen), s.Commit(`Revert "Raise the limit"`, lowerParse))
	s.check = func(t *testing.T, r *prune.Result) {
		if wantWarning(t, r, "a revert could not be checked"); !r.IsPartial() {
			t.Error("the result does not ask for a fuller source")
		}
	}
	for _, filter := range []string{"blob:none", "tree:0"} {
		s.verify(t, localSource(t, s.Clone("--bare", "--filter="+filter)))
	}
}
