package window

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// Baseline is the commit that recent commits are compared with.
type Baseline struct {
	history.Ref
	// BranchTip is the commit itself or, if the baseline is the fork point of a release branch,
	// the release's tag on that branch.
	BranchTip history.Hash
	// MergedAt is its merge date or, if head does not contain it, its committer date.
	MergedAt time.Time
	// How says how it was chosen, as a phrase: "the latest release".
	How string
}

// The kinds of baseline that are not revisions.
const (
	LatestTag   = "latest-tag"
	LastSuccess = "last-success"
	Changed     = "changed"
	None        = "none"
)

// Kind returns the part of a value of --baseline before any colon, such as "changed".
func Kind(spec string) string {
	kind, _, _ := strings.Cut(spec, ":")
	return kind
}

// choice is the commit that a value of --baseline resolved to, and how it was chosen.
type choice struct {
	name      string
	commit    history.Hash // zero for no baseline
	branchTip history.Hash // the release's tag, if commit is its fork point
	how       string
	warnings  []string
	partial   bool // the clone is shallow, so a full one might give another baseline
}

// describe returns the Baseline that reports show, or nil if there is no baseline.
func (c choice) describe(span *Span) *Baseline {
	if c.commit.IsZero() {
		return nil
	}
	how, landing := c.how, span.Lineage.Landing(c.commit)
	if landing == nil {
		landing = span.baseline.Landing(c.commit)
		if !span.Truncated {
			how += "; head does not contain it"
		}
	}
	return &Baseline{Ref: history.Ref{Name: c.name, Hash: c.commit}, BranchTip: cmp.Or(c.branchTip, c.commit), MergedAt: landing.Time, How: how}
}

// baselineFinder resolves the value of --baseline to a commit, for a given head.
type baselineFinder struct {
	*reader
	head history.Ref
	tip  history.Hash // head before it was moved back
}

// find resolves --baseline by its kind. The default is latest-tag, or no baseline if there is a cutoff.
func (f baselineFinder) find(ctx context.Context) (c choice, err error) {
	spec := f.options.Baseline
	if spec == "" && f.options.Cutoff.IsZero() {
		spec = LatestTag
	}
	kind, argument, _ := strings.Cut(spec, ":")
	switch {
	case spec == "" || spec == None:
	case kind == LatestTag:
		c, err = f.latestTag(ctx, argument)
	case kind == LastSuccess:
		c, err = f.lastSuccess(ctx, argument)
	case kind == Changed:
		c, err = f.beforeChange(ctx, argument)
	case isPullSpec(spec):
		c, err = f.landedPull(ctx, spec)
	default:
		c, err = f.revision(ctx, spec)
	}
	if err != nil {
		return choice{}, fmt.Errorf("baseline %s: %w", spec, err)
	}
	return c, nil
}

var fromHead = regexp.MustCompile(`^(?:HEAD|@)([~^].*)?$`)

// revision resolves a baseline that is a git revision. If there is none, its error suggests what may
// have been meant.
func (f baselineFinder) revision(ctx context.Context, spec string) (choice, error) {
	revision := spec
	if m := fromHead.FindStringSubmatch(spec); m != nil && f.options.Head == "" {
		revision = f.head.Hash.String() + m[1] // HEAD means head, which may have been moved back
	}
	ref, err := f.graph.Resolve(ctx, revision)
	if !usage.Is(err) {
		return choice{name: spec, commit: ref.Hash, how: "as given"}, err
	}
	if history.ParsePR(spec) != 0 {
		return choice{}, fmt.Errorf("%w (for a pull request, write --baseline '#%s')", err, spec)
	}
	if hint := usage.DidYouMean(Kind(spec), []string{LatestTag, LastSuccess, Changed}); hint != "" {
		return choice{}, usage.Errorf("no such revision or kind of baseline%s", hint)
	}
	return choice{}, fmt.Errorf("%w (%s)", err, cutoffInstead)
}

// cutoffInstead is the advice that works in any repository.
const cutoffInstead = "--baseline none --max-age 14d needs no baseline"

// landedPull resolves a baseline of the form "#N" to the commit that landed that pull request. It is a
// usage error if the pull request is unknown or not merged.
func (f baselineFinder) landedPull(ctx context.Context, spec string) (choice, error) {
	number, err := parsePullSpec(spec)
	if err != nil {
		return choice{}, err
	}
	landed, open, err := f.findPulls(ctx, f.tip, []int{number})
	switch {
	case err != nil:
		return choice{}, err
	case open[number] != nil:
		return choice{}, usage.Errorf("no commit of %s landed that pull request; its head is --baseline %s", f.head.Name, open[number].Hash.Short())
	case landed[number] == nil:
		return choice{}, f.pullNotFound(number, f.head.Name)
	}
	return choice{name: spec, commit: landed[number].Hash, how: "the commit that landed it"}, nil
}

// isPullSpec reports whether the value of a flag is meant as "#N".
func isPullSpec(spec string) bool { return strings.HasPrefix(spec, "#") }

// parsePullSpec returns the number in "#N", or a usage error.
func parsePullSpec(spec string) (int, error) {
	number := history.ParsePR(spec)
	if number == 0 {
		return 0, usage.Errorf("%q is no pull request; write its number, as in '#2917'", spec)
	}
	return number, nil
}
