package bot

import (
	"slices"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestAcceptLabelsThePullRequest(t *testing.T) {
	p := newProject(t)
	const merged = 4
	for _, thread := range []int{merged, openPull} {
		p.AddLabel(thread, "cache")
		for range 2 {
			wantText(t, p.say(thread, "/perfprune Accept\nThe checks are worth it.", Done), "perf-accepted", "Remove the label")
		}
		if got := p.Labels(thread); !slices.Equal(got, []string{"cache", "perf-accepted"}) {
			t.Errorf("#%d has the labels %q", thread, got)
		}
	}
}

func TestAcceptThatSetsNoLabel(t *testing.T) {
	p := newProject(t)
	p.handle(p.post(openPull, "stranger", "/perfprune accept"), Denied)
	wantText(t, p.say(plainIssue, "/perfprune accept", Refused), "on the pull request")
	wantText(t, p.say(openPull, "/perfprune accept #4", Refused), "takes nothing after it")
	p.Inject(fakegithub.Fault{Route: "POST */labels", Status: 403})
	wantText(t, p.say(openPull, "/perfprune accept", Refused), "pull-requests")
	if got := slices.Concat(p.Labels(openPull), p.Labels(plainIssue), p.Labels(4)); len(got) > 0 {
		t.Errorf("labels were set: %q", got)
	}
}
