package action

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/usage"
)

// request builds the app.Request from the inputs, with the plan's defaults for those left out. If
// the checkout is not trusted, `source: auto` becomes `github`, with a warning if the input repo is
// set.
func (s *step) request(in inputs, p plan) app.Request {
	settings := maps.Clone(in.settings)
	for name, number := range map[string]int{"pr": p.pr, "comment": p.thread} {
		if number != 0 && settings[name] == nil && !in.declined[name] {
			settings[name] = []string{strconv.Itoa(number)}
		}
	}
	if !p.trustHistory && in.source == options.SourceAuto {
		settings["source"] = []string{options.SourceGitHub}
		if settings["repo"] != nil {
			s.warn(fmt.Sprintf("history comes from GitHub and not from `repo`, since on this %s event a checkout may hold "+
				"unmerged code; if you trust it, set `source: git`", s.event.name))
		}
	}
	start := p.start
	if (settings["repo"] == nil || !p.trustHistory) && !s.isAboutOtherRepository(in) {
		start = cmp.Or(start, s.event.sha)
	}
	return app.Request{
		Command: in.command, Settings: settings, Start: start, EventPull: p.pull, NeedsQueue: true,
		DefaultBranchConfig: !p.trustConfig, OnlyMerged: s.event.name != "pull_request",
	}
}

// checkHead returns a usage error if the input head or `source: git` has made the event's unmerged
// commit head. All of its commits would then count as merged, and could be queued or run.
func (p plan) checkHead(o options.Options, head history.Ref) error {
	if !slices.Contains(p.unmerged, head.Hash) || o.Head == "" && o.Source != options.SourceGit {
		return nil
	}
	return usage.Errorf("head is %s, a pull request's own commit, and only a pull_request event may queue or run unmerged code; "+
		"leave out `head` and `source`, and head is the base branch", head.Hash.Short())
}
