package window_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/window"
)

func TestAWalkPastTheBudgetLeavesCommitsUnknown(t *testing.T) {
	testkit.SkipIfShort(t)
	r := testkit.NewRepo(t)
	ancient := r.Commit("Start")
	oldPull := r.Commit("Old work", testkit.Empty())
	for range 4000 {
		r.Commit("Work", testkit.Empty())
	}
	released := r.Commit("Released", testkit.Empty())
	r.Tag("v1.0")
	r.Branch("release", released)
	r.Switch("release")
	r.Commit("Fix", testkit.Empty())
	r.Switch("main")
	recent := r.Commit("Recent", testkit.Empty())
	f := apitest.Serve(t, r, fakegithub.Options{})
	f.AddPull(fakegithub.Pull{Number: 7, Head: oldPull, Landed: oldPull})
	open := func(baseline string) (*window.Window, error) {
		f.SetRateLimit(30, time.Hour)
		entries := []window.Entry{{Hash: ancient.String()}, {Hash: released.String()}, {Hash: recent.String()}}
		return window.Open(t.Context(), remote.New(f.Client()), window.Options{Now: r.Clock.AddDate(0, 1, 0), Baseline: baseline}, entries)
	}

	w := apitest.Must(open(""))(t)
	if w.Targets[0].Problem != window.Hidden || !w.InBaseline(released) || !w.Contains(recent) || w.Truncated {
		t.Errorf("targets %+v, window %v", w.Targets, w.Commits)
	}
	if !w.Partial || len(w.Warnings) != 1 || !strings.Contains(w.Warnings[0], "allowance") {
		t.Errorf("partial: %v, warnings: %q", w.Partial, w.Warnings)
	}
	if w := apitest.Must(open(window.None))(t); !w.Truncated {
		t.Error("a window that reaches past the budget is not truncated")
	}

	// Going on would drop commits without proof in these cases, so they are failures.
	_, unreadRange := w.Select(t.Context(), "--keep", []string{ancient.String() + ".." + released.String()})
	_, unreadBaseline := open("HEAD~3900")
	_, unreadPull := open("#7")
	_, unreadBranch := open("release")
	r.Switch("release")
	for range 200 {
		r.Commit("Fix", testkit.Empty())
	}
	r.Tag("v1.1")
	_, unreadRelease := open("") // v1.0 would pass for the latest
	for _, err := range []error{unreadRange, unreadBaseline, unreadPull, unreadBranch, unreadRelease} {
		if !errors.Is(err, history.ErrBudget) || usage.Is(err) {
			t.Errorf("got %v, want a failure that names the budget", err)
		}
	}
}
