package window_test

import (
	"context"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// tagged builds a line of commits ten days apart, with one word of tags for each. "-" is a commit
// without a tag, and "a,b" one with two. Head comes after them.
func tagged(t *testing.T, tags string) *testkit.Repo {
	r := testkit.NewRepo(t)
	for word := range strings.FieldsSeq(tags + " -") {
		r.Commit("Work", testkit.Empty())
		r.Clock = r.Clock.AddDate(0, 0, 10)
		for tag := range strings.SplitSeq(word, ",") {
			if tag != "-" {
				r.Tag(tag)
			}
		}
	}
	return r
}

func TestHabitsOfTagging(t *testing.T) {
	tests := []struct{ tags, spec, want, says string }{
		{tags: "1.9 v2.0 V2.1", want: "V2.1"},
		{tags: "v1.0 v1.1rc1 v1.1.post1", want: "v1.1.post1"},
		{tags: "v1.0 v1_1_0", want: "v1_1_0"},
		{tags: "v1.0 2025-01-31", want: "2025-01-31"},
		{tags: "v1.0 v254 v255", want: "v255"},
		{tags: "v1.0 3rd-party-import", want: "v1.0"},
		{tags: "v1.0 v2.0-rc1,v2.0,v2", want: "v2.0"},
		{tags: "v1.0 v1.1,v1.1.3", want: "v1.1.3"},
		{tags: "v1.0 - - v1 v1.1-nightly.3 1.1.dev4 1.1.0-SNAPSHOT v1.1-canary.2 nightly-2025-01-31 nightly", want: "v1.0"},
		{tags: "v1 v2", want: "v2"},
		{tags: "v1.1-nightly.1 v1.1-nightly.2", want: "v1.1-nightly.2"},
		{tags: "lib-1.0 v1 v1.1.dev0", want: "lib-1.0"},
		{tags: "lib-1.0 lib-v1.1 LIB_1_2 issue-77", want: "LIB_1_2"},
		{tags: "go1.9 go1.10beta1", want: "go1.10beta1"},
		{tags: "b4000 b4001", want: "b4001"},
		{tags: "fast-py3-0.9 fast_py3-1.0 fast-py3-macros-2.0", want: "fast_py3-1.0"},
		{tags: "@octo/fast-py3@1.0.0 @octo/cli@2.0.0", want: "@octo/fast-py3@1.0.0"},
		{tags: "v1.0 tools/v0.1", want: "v1.0"},
		{tags: "v1.0 - - fast-py3-2.0 tools/v0.1", want: "v1.0", says: "--baseline 'latest-tag:fast-py3-[0-9]*'"},
		{tags: "1.0rc2 " + strings.Repeat("- ", 37) + "fast-py3-2.0", want: "fast-py3-2.0"},
		{tags: "fast-py3-1.0 - - tools/v0.1", want: "fast-py3-1.0", says: "tools/v0.1 is much newer"},
		{tags: "V20000512 " + strings.Repeat("- ", 37) + "R_2_7_1", want: "R_2_7_1"},
		{tags: "v1.0 " + strings.Repeat("- ", 37) + "tools/v0.1", want: "v1.0", says: "tools/v0.1 is much newer"},
		{tags: "REL_16_1 jdbc-2.0", want: "REL_16_1"},
		{tags: "fast-py3-8_21_0 - - rc-8_22_0-2", want: "fast-py3-8_21_0"},
		{tags: "v0.9 - - v10", want: "v0.9", says: "v10 is much newer"},
		{tags: "cli-1.0 core-2.0", says: "--baseline 'latest-tag:core-[0-9]*'"},
		{tags: "stable", says: "--max-age 14d"},
		{tags: "cli-1.0 core-2.0 core-macros-3.0", spec: "latest-tag:core-[0-9]*", want: "core-2.0"},
		{tags: "v1.0 v1.1-nightly.1", spec: "latest-tag:v*", want: "v1.0"},
		{tags: "v1.0 nightly", spec: "latest-tag:night*", want: "nightly"},
	}
	for _, test := range tests {
		t.Run(test.tags, func(t *testing.T) {
			t.Parallel()
			r := tagged(t, test.tags)
			eachSource(t, r, func(t *testing.T, source history.Source) {
				w, err := window.Open(t.Context(), source, window.Options{Repository: "octo/fast-py3", Now: r.Clock, Baseline: test.spec}, nil)
				var got, said string
				if err == nil {
					got, said = w.Baseline.Name, strings.Join(w.Warnings, "\n")
				} else if usage.Is(err) {
					said = err.Error()
				}
				if got != test.want || !strings.Contains(said, test.says) || test.says == "" && said != "" {
					t.Errorf("got %q with %q (error %v), want %q with %q", got, said, err, test.want, test.says)
				}
			})
		})
	}
}

func TestTagsOfAnUnrelatedHistoryDoNotCount(t *testing.T) {
	r := tagged(t, "lib-1.0 lib-1.1")
	r.Branch("imported", history.Hash{})
	r.Commit("Another project")
	r.Tag("v9.0")
	r.Commit("Its tools")
	r.Tag("tools-3.0")
	eachSource(t, r, func(t *testing.T, source history.Source) {
		w, err := window.Open(t.Context(), source, window.Options{Now: r.Clock.AddDate(0, 1, 0)}, nil)
		if err != nil || w.Baseline.Name != "lib-1.1" || len(w.Warnings) > 0 {
			t.Errorf("got %+v and error %v", w, err)
		}
	})
}

func TestMaintenanceBranchIsNamedByItsOwnTag(t *testing.T) {
	for _, tagOnBranch := range []bool{true, false} {
		r := tagged(t, "v0.9")
		fork := r.Tip()
		if !tagOnBranch {
			r.Branch("release", fork)
			r.Commit("Set the version")
		}
		r.Tag("v1.0.0")
		r.Branch("1.0.x", fork)
		r.Commit("Mend")
		r.Switch("main")
		r.Commit("Rewrite")
		r.Tag("v2.0.0")
		eachSource(t, r, func(t *testing.T, source history.Source) {
			w, err := window.Open(t.Context(), source, window.Options{Head: "1.0.x", Now: r.Clock.AddDate(0, 1, 0)}, nil)
			if want := (history.Ref{Name: "v1.0.0", Hash: fork}); err != nil || w.Baseline.Ref != want {
				t.Errorf("got %+v and error %v, want %v", w.Baseline, err, want)
			}
		})
	}
}

func TestOldSuccessGetsAWarning(t *testing.T) {
	r := tagged(t, "-")
	for age, warnings := range map[time.Duration]int{13 * 24 * time.Hour: 0, 21 * 24 * time.Hour: 1} {
		runs := func(ctx context.Context, _ string) ([]history.Run, error) {
			return []history.Run{
				{Number: 2, Commit: r.Tip(), Time: testkit.Epoch, Started: r.Clock.Add(-age)},
				{Number: 1, Commit: r.Tip(), Time: testkit.Epoch, Started: testkit.Epoch.AddDate(-1, 0, 0)},
			}, ctx.Err()
		}
		eachSource(t, r, func(t *testing.T, source history.Source) {
			w, err := window.Open(t.Context(), source, window.Options{Now: r.Clock, Baseline: "last-success", SuccessfulRuns: runs}, nil)
			if err != nil || len(w.Warnings) != warnings {
				t.Errorf("a run of age %s gave %+v and error %v", age, w, err)
			}
		})
	}
}

// A monorepo's packages may each have a prefix, and all be released after head.
func TestManyPrefixesCostNoMoreThanManyTags(t *testing.T) {
	allocated := func(packages int) uint64 {
		r := tagged(t, "core-1.0")
		r.Branch("later", r.Tip())
		r.Switch("later")
		r.Commit("Release", testkit.Empty())
		for i := range packages {
			r.Tag("pkg-" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, strconv.Itoa(i)) + "/v1.0")
		}
		source := apitest.Must(gitrepo.Open(r.Dir))(t)
		defer source.Close()
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		w := apitest.Must(window.Open(t.Context(), source, window.Options{Now: r.Clock, Head: "main"}, nil))(t)
		runtime.ReadMemStats(&after)
		if w.Baseline.Name != "core-1.0" {
			t.Errorf("the baseline is %s", w.Baseline.Name)
		}
		return after.TotalAlloc - before.TotalAlloc
	}
	if few, many := allocated(50), allocated(500); many > 20*few {
		t.Errorf("50 prefixes allocate %d bytes, and 500 allocate %d", few, many)
	}
}
