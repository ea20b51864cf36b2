package prune_test

import (
	"fmt"
	"path"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestPRNumberAndMergeDate(t *testing.T) {
	// merged builds a branch and merges it into the one that was being built.
	merged := func(s *scene, into, name, message string, build func()) history.Hash {
		s.Branch(name, s.Tip())
		build()
		s.Switch(into)
		return s.Merge(name, message)
	}
	playScenes(t, map[string]func(*scene){
		"subjects and trailers on the first-parent line": func(s *scene) {
			const url = "https://github.com/octo/"
			for message, pr := range map[string]int{
				"Tune (continues #7) (#8)": 8,
				"Tune (#9 2/2)":            9,
				`Revert "Old work (#3)"`:   0,
				"Start (batch #1)":         0,
				"Tune (#10)\n\nPull Request resolved: " + url + "perf/pull/11": 11,
				"Tune\n\nPR-URL: " + url + "perf-private/pull/1":               0,
				"Tune\n\nRefs: " + url + "perf/pull/4":                         0,
				"Merge pull request #12 from octo/fix-#5":                      12,
			} {
				commit := s.Commit(message)
				s.expectPR(commit, pr, commit)
			}
		},
		"a label before the subject of a merge": func(s *scene) {
			for subject, pr := range map[string]int{
				"perf: Merge pull request #31 from octo/a":     31,
				"[1.x] PERF-7 Merge pull request #32 from o/b": 32,
				`Redo "Merge pull request #3 from octo/c"`:     0,
				"Revert Merge pull request #4 from octo/d":     0,
			} {
				merge := merged(s, "main", "topic", subject, func() { s.Commit("Work") })
				s.expectPR(merge, pr, merge)
			}
			mention := s.Commit("Follow up on Merge pull request #31")
			s.expectPR(mention, 0, mention)
		},
		"a commit's own date is not its merge date": func(s *scene) {
			var ancient, future history.Hash
			merge := merged(s, "main", "topic", "Merge pull request #60 from octo/topic", func() {
				ancient = s.Commit("Old work", testkit.Dated(s.Clock.AddDate(-4, 0, 0)))
				future = s.Commit("Wrong clock", testkit.Dated(s.Clock.AddDate(1, 0, 0)))
			})
			s.options.Window.Cutoff = s.Clock.Add(-time.Hour)
			s.expectPR(ancient, 60, merge)
			s.expectPR(future, 60, merge)
		},
		"inner numbers": func(s *scene) {
			inner := map[history.Hash]int{}
			merge := merged(s, "main", "topic", "Auto merge of #900 - octo:topic, r=dev", func() {
				inner[s.Commit("A fork's pull request (#4)", testkit.ByGitHub())] = 900
				inner[s.Commit("An issue (#850)", testkit.Empty())] = 900
				inner[s.Commit("Squashed on a release branch (#860)", testkit.ByGitHub())] = 860
				inner[merged(s, "topic", "ours", "Merge pull request #870 from octo/ours", func() { inner[s.Commit("Nested")] = 870 })] = 870
				inner[merged(s, "topic", "theirs", "Merge pull request #31 from fork/fix", func() { inner[s.Commit("Foreign")] = 900 })] = 900
			})
			for commit, pr := range inner {
				s.expectPR(commit, pr, merge)
			}
		},
		"main merged into a branch first": func(s *scene) {
			s.Branch("topic", s.Tip())
			work := s.Commit("Work")
			s.Switch("main")
			direct := s.Commit("Pushed directly")
			s.Switch("topic")
			s.Merge("main", "Merge branch 'main' into topic")
			s.Switch("main")
			s.expectPR(work, 20, s.Merge("topic", "Merge pull request #20 from octo/topic"))
			s.expectPR(direct, 0, direct)
		},
		"an entry that names only a pull request": func(s *scene) {
			s.Commit("First part (#5 1/2)")
			last := s.Commit("Second part (#5 2/2)")
			s.Commit("Later")
			s.expectEntry(listing.Entry{PR: 5}, expectation{prune.Recent, 5, last})
			s.expectEntry(listing.Entry{Hash: last.Short()}, expectation{reason: prune.Duplicate, pr: 5})
			s.expectEntry(listing.Entry{PR: 5, Repo: "other/project"}, expectation{reason: prune.Unknown, pr: 5})
			s.expectEntry(listing.Entry{PR: 6}, expectation{reason: prune.Unknown, pr: 6})
			s.pulls = []fakegithub.Pull{{Number: 5, Head: last, Landed: last}}
		},
		"a link from before the repository moved": func(s *scene) {
			landed, moved := s.Commit("Tune (#5)"), "former/"+path.Base(repository)
			s.Commit("Trim (#6)")
			s.expectEntry(listing.Entry{PR: 5, Repo: moved, Subject: "Tune."}, expectation{prune.Recent, 5, landed})
			s.expectEntry(listing.Entry{PR: 6, Repo: moved, Subject: "A fork's change"}, expectation{reason: prune.Unknown, pr: 6})
			s.expectEntry(listing.Entry{PR: 6, Repo: "other/project", Subject: "Trim"}, expectation{reason: prune.Unknown, pr: 6})
			s.pulls = []fakegithub.Pull{{Number: 5, Head: landed, Landed: landed}}
		},
		"numbers inherited from the project that this one was split off": func(s *scene) {
			for i := range 5 {
				s.Commit(fmt.Sprintf("Theirs (#%d)", 900+i))
			}
			var last history.Hash
			for i := range 5 {
				last = s.Commit(fmt.Sprintf("Ours (#%d)", 1+i))
			}
			s.expectEntry(listing.Entry{PR: 5}, expectation{prune.Recent, 5, last})
			s.expectEntry(listing.Entry{PR: 902}, expectation{reason: prune.Unknown, pr: 902})
			s.pulls = []fakegithub.Pull{{Number: 5, Head: last, Landed: last}}
		},
		"hashes that were rebased away": func(s *scene) {
			s.Branch("old", s.Tip())
			original, other := s.Commit("Tune (#5)", widen), s.Commit("Another title (#5)")
			s.Switch("main")
			s.Commit("Between")
			first, second := s.Commit("Tune (#5)", widen), s.Commit("Trim (#6)")
			s.expectPR(original, 5, first)
			s.expectEntry(listing.Entry{Hash: "abcdef0123", PR: 6, Subject: "Trim (#6)"}, expectation{prune.Recent, 6, second})
			s.expect(prune.Unmerged, other)
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, first, second) }
		},
		"--skip may name the hash that was listed": func(s *scene) {
			s.Branch("old", s.Tip())
			s.expect(prune.Skipped, s.Commit("Tune (#5)", widen))
			s.options.Skip = []string{s.Tip().String()}
			s.Switch("main")
			s.Commit("Tune (#5)", widen)
		},
	})
}

func TestOnlyTheAPIKnowsRebasedPulls(t *testing.T) {
	s := newScene(t)
	first, last := s.Commit("First"), s.Commit("Last")
	server := fakegithub.New(t, s.Dir, fakegithub.Options{Repository: repository})
	server.AddPull(fakegithub.Pull{Number: 7, Head: last, Landed: last, Commits: []history.Hash{first}})
	s.expectPR(first, 0, first)
	s.verify(t, localSource(t, s.Dir))
	s.want[0].pr = 7
	s.expectEntry(listing.Entry{PR: 7}, expectation{prune.Recent, 7, last})
	s.verify(t, remoteSource(t, server))

	server.AddToken(fakegithub.Token, fakegithub.Identity{Login: fakegithub.ActionsBot, Lacks: []string{"pull-requests"}})
	s.entries, s.want[0].pr = s.entries[:1], 0
	s.check = func(t *testing.T, r *prune.Result) { wantWarning(t, r, "pull-requests: read") }
	s.verify(t, remoteSource(t, server))
}

func TestPullRequestUnderTest(t *testing.T) {
	// open makes pull request 7, whose commits are older than the cutoff, and two commits on its base.
	open := func(s *scene) (own [2]history.Hash, base [2]history.Hash, testMerge history.Hash) {
		s.Branch("topic", s.Tip())
		own = [2]history.Hash{s.Commit("First"), s.Commit("Second")}
		s.Switch("main")
		s.options.Window.PR, s.options.Window.Cutoff, s.options.Budget = 7, s.Clock, 1
		base = [2]history.Hash{s.Commit("Base (#5)"), s.Commit("Base (#6)")}
		s.Branch("test-merge", s.Tip())
		testMerge = s.Merge("topic", "Merge topic into main")
		s.Switch("main")
		s.SetRef("refs/pull/7/head", own[1])
		s.SetRef("refs/pull/7/merge", testMerge)
		s.pulls = []fakegithub.Pull{{Number: 7, Head: own[1], TestMerge: testMerge}}
		return own, base, testMerge
	}
	playScenes(t, map[string]func(*scene){
		"its head comes first, outside the budget": func(s *scene) {
			own, base, testMerge := open(s)
			s.options.Window.Start = testMerge.String()
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, own[1], base[1]) }
		},
		"the synthetic merge is no head": func(s *scene) {
			own, base, testMerge := open(s)
			s.options.Window.Head = testMerge.String()
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, own[1], base[1]) }
		},
		"the synthetic merge stands for its head": func(s *scene) {
			own, _, testMerge := open(s)
			s.expect(prune.UnderTest, testMerge, own[0])
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, own[1], own[0]) }
		},
		"a job with secrets does not queue it": func(s *scene) {
			own, base, _ := open(s)
			s.options.OnlyMerged, s.options.Keep = true, []string{own[0].String()}
			s.expect(prune.Forced, own[0])
			s.expect(prune.UnderTest, own[1])
			s.expect(prune.Recent, base[1])
			s.check = func(t *testing.T, r *prune.Result) { wantQueue(t, r, base[1]) }
		},
		"once merged, head is the commit that landed it": func(s *scene) {
			own, base, _ := open(s)
			landed := s.Commit("Squashed (#7)")
			s.Commit("Later (#8)")
			s.pulls = []fakegithub.Pull{{Number: 7, Head: own[1], Landed: landed}}
			s.check = func(t *testing.T, r *prune.Result) {
				if wantQueue(t, r, landed, base[1]); r.Head.Hash != landed || r.Commits[0].Reason != prune.UnderTest {
					t.Errorf("head is %v, and the first commit %s", r.Head, r.Commits[0].Reason)
				}
			}
		},
	})
}
