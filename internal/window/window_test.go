package window_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/gitrepo"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

// eachSource runs a test on a clone and through the API.
func eachSource(t *testing.T, r *testkit.Repo, test func(*testing.T, history.Source), pulls ...fakegithub.Pull) {
	local, err := gitrepo.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	server := fakegithub.New(t, r.Dir, fakegithub.Options{})
	for _, pull := range pulls {
		server.AddPull(pull)
	}
	client, err := githubapi.New(githubapi.ConfigFromEnv(server.Getenv), server.Repository)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []history.Source{local, remote.New(client)} {
		t.Run(source.Name(), func(t *testing.T) { test(t, source) })
	}
}

func september(day int) time.Time { return time.Date(2025, 9, day, 12, 0, 0, 0, time.UTC) }

func commitOf(r *testkit.Repo, text string) history.Hash {
	return r.Hashes("log", "--all", "--format=%H", "--fixed-strings", "--grep="+text, "--reverse")[0]
}

func TestBaselines(t *testing.T) {
	r := testkit.Example(t)
	runs := func(context.Context, string) ([]history.Run, error) {
		return []history.Run{
			{Number: 3, Commit: commitOf(r, "(#111)"), Time: september(10)}, // on another branch
			{Number: 2, Commit: commitOf(r, "(#105)"), Time: september(2)},  // a late re-run
			{Number: 1, Commit: commitOf(r, "(#109)"), Time: september(8)},
		}, nil
	}
	tests := []struct {
		options    window.Options
		name, text string // of the baseline, and in its commit's message
	}{
		{window.Options{}, "v1.1.0", "(#107)"},
		{window.Options{Now: september(12)}, "v1.0.0", "(#101)"},
		{window.Options{Now: september(12), Baseline: "latest-tag:v1.1*"}, "v1.1.0", "(#107)"},
		{window.Options{Head: "v1.1.0~1"}, "v1.0.0", "(#101)"},
		{window.Options{Baseline: "v1.1.0"}, "v1.1.0", "(#111)"},
		{window.Options{Baseline: "HEAD~1"}, "HEAD~1", "(#114)"},
		{window.Options{Baseline: "HEAD~1", Now: september(11), Rewind: true}, "HEAD~1", "(#110)"},
		{window.Options{Baseline: "#102"}, "#102", "request #102"},
		{window.Options{Baseline: "changed:./requirements.txt"}, "", "(#112)"},
		{window.Options{Baseline: "changed:requirements.txt:^simd"}, "", "(#104)"},
		{window.Options{Baseline: "changed:docs/"}, "", "(#112)"},
		{window.Options{Baseline: "last-success", SuccessfulRuns: runs}, "", "(#109)"},
	}
	merge := commitOf(r, "request #102")
	eachSource(t, r, func(t *testing.T, source history.Source) {
		for _, test := range tests {
			test.options.Now = cmp.Or(test.options.Now, september(19))
			w, err := window.Open(t.Context(), source, test.options, nil)
			if err != nil {
				t.Fatalf("%+v: %v", test.options, err)
			}
			want := commitOf(r, test.text)
			if want := (history.Ref{Name: cmp.Or(test.name, want.Short()), Hash: want}); w.Baseline.Ref != want {
				t.Errorf("%+v gave %v, want %v", test.options, w.Baseline.Ref, want)
			}
		}
	}, fakegithub.Pull{Number: 102, Head: commitOf(r, "arena"), Landed: merge})
}

func TestBaselineMistakes(t *testing.T) {
	none := func(context.Context, string) ([]history.Run, error) { return nil, nil }
	eachSource(t, testkit.Example(t), func(t *testing.T, source history.Source) {
		for spec, want := range map[string]string{
			"v1.1":                          "did you mean v1.1.0",
			"latest_tag":                    "did you mean latest-tag",
			"113":                           "--baseline '#113'",
			"#999":                          "#999 was not found",
			"#x":                            "as in '#2917'",
			"latest-tag:release-*":          "git fetch --tags",
			"latest-tag:[":                  "no valid glob",
			"changed:":                      "needs a path",
			"changed:nothing.txt":           "never had a file nothing.txt",
			"changed:requirements.txt:(":    "RE2",
			"changed:requirements.txt:^abc": "a line that matches ^abc",
			"last-success":                  "--max-age 14d",
		} {
			_, err := window.Open(t.Context(), source, window.Options{Baseline: spec, Now: september(19), SuccessfulRuns: none}, nil)
			if !usage.Is(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("%s gave %v, want a mistake that says %q", spec, err, want)
			}
		}
	})
}

func TestLatestTagIsTheOneThatLeavesLatest(t *testing.T) {
	r := testkit.NewRepo(t)
	first := r.Commit("Start")
	r.Tag("v1.0")
	for range 40 {
		r.Commit("Work", testkit.Empty())
	}
	r.Branch("release-2", r.Tip())
	second := r.Commit("Release 2")
	r.Tag("v2.0-rc1")
	r.Tag("v2.0")
	r.Branch("release-1", first)
	r.Commit("A late patch")
	r.Tag("v1.1")
	r.Switch("main")
	r.Merge("release-2", "Merge release 2 back")
	r.Merge("release-1", "Merge release 1 back")
	r.Tag("nightly")
	r.Commit("Head")
	r.Tag("v3.0")
	eachSource(t, r, func(t *testing.T, source history.Source) {
		w, err := window.Open(t.Context(), source, window.Options{Now: september(1)}, nil)
		if want := (history.Ref{Name: "v2.0", Hash: second}); err != nil || w.Baseline.Ref != want {
			t.Errorf("got %+v and error %v, want %v", w, err, want)
		}
	})
}

func TestHeadAsOfTheLog(t *testing.T) {
	r := testkit.Example(t)
	tests := []struct{ head, listed, want string }{
		{"", "(#109)", "(#112)"},
		{"", "from an arena", "request #102"},
		{"main", "(#109)", "(#115)"},
	}
	eachSource(t, r, func(t *testing.T, source history.Source) {
		for _, test := range tests {
			options := window.Options{Now: september(11), Rewind: true, Head: test.head}
			w, err := window.Open(t.Context(), source, options, []window.Entry{{Hash: commitOf(r, test.listed).String()}})
			if err != nil || w.Head.Hash != commitOf(r, test.want) {
				t.Errorf("%+v gave %+v and error %v", test, w, err)
			}
		}
	})
}

func TestOneWrongClockDoesNotEndTheWindow(t *testing.T) {
	r := testkit.NewRepo(t)
	r.Commit("Too old")
	cutoff := r.Clock
	r.Commit("Recent")
	r.Commit("Wrong clock", testkit.Dated(time.Unix(1, 0)))
	r.Commit("Recent")
	eachSource(t, r, func(t *testing.T, source history.Source) {
		w, err := window.Open(t.Context(), source, window.Options{Now: r.Clock, Cutoff: cutoff}, nil)
		if err != nil || len(w.Commits) != 3 || w.Baseline != nil {
			t.Errorf("got %+v and error %v, want three commits and no baseline", w, err)
		}
	})
}

// A clone skims the commits since an old log, and the API does not. Both must agree.
func TestOldLogFarBehindHead(t *testing.T) {
	r := testkit.NewRepo(t)
	var line []history.Hash
	for i := range 120 {
		line = append(line, r.Commit(fmt.Sprintf("Work (#%d)\n\n%s", i+1, strings.Repeat(fmt.Sprint(i*i, " "), 400)), testkit.Empty()))
	}
	r.Git("repack", "-adq", "--window=0")
	r.Commit("Not packed")
	options := window.Options{Now: testkit.Epoch.Add(10 * time.Hour), Rewind: true, Baseline: "HEAD~3"}
	eachSource(t, r, func(t *testing.T, source history.Source) {
		for listed, head := range map[int]int{8: 10, 11: 11, 100: 100} {
			w, err := window.Open(t.Context(), source, options, []window.Entry{{Hash: line[2].String()}, {Hash: line[listed].String()}})
			if err != nil || w.Head != (history.Ref{Name: "main", Hash: line[head]}) || w.Rewound != 120-head || len(w.Commits) != 3 {
				t.Fatalf("with commit %d listed, got %+v and error %v", listed, w, err)
			}
			if skimmed := w.Graph.Len() < 64; source.Name() == "git" && skimmed != (listed <= 11) {
				t.Errorf("with commit %d listed, %d commits were read", listed, w.Graph.Len())
			}
		}
	})
}
