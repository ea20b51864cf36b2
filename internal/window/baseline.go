package window

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/usage"
)

// Baseline is the commit that recent commits are compared with.
type Baseline struct {
	history.Ref
	// MergedAt is its merge date or, if head does not contain it, its own.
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

// Kind returns the part of a baseline's spec before any colon.
func Kind(spec string) string {
	kind, _, _ := strings.Cut(spec, ":")
	return kind
}

func (w *Window) findBaseline(ctx context.Context) (err error) {
	spec := w.options.Baseline
	if spec == "" && w.Cutoff.IsZero() {
		spec = LatestTag
	}
	kind, argument, _ := strings.Cut(spec, ":")
	switch {
	case spec == "" || spec == None:
	case kind == LatestTag:
		w.Baseline, err = w.latestTag(ctx, argument)
	case kind == LastSuccess:
		w.Baseline, err = w.lastSuccess(ctx, argument)
	case kind == Changed:
		w.Baseline, err = w.beforeChange(ctx, argument)
	case strings.HasPrefix(spec, "#"):
		w.Baseline, err = w.landedPull(ctx, spec)
	default:
		w.Baseline, err = w.revision(ctx, spec)
	}
	if err != nil {
		return fmt.Errorf("baseline %s: %w", spec, err)
	}
	return nil
}

var fromHead = regexp.MustCompile(`^(?:HEAD|@)([~^].*)?$`)

func (w *Window) revision(ctx context.Context, spec string) (*Baseline, error) {
	revision := spec
	if m := fromHead.FindStringSubmatch(spec); m != nil && w.options.Head == "" {
		revision = w.Head.Hash.String() + m[1] // head stands in for HEAD, and may have been moved back
	}
	ref, err := w.Graph.Resolve(ctx, revision)
	if !usage.Is(err) {
		return &Baseline{Ref: history.Ref{Name: spec, Hash: ref.Hash}, How: "as given"}, err
	}
	if _, notNumber := strconv.Atoi(spec); notNumber == nil {
		return nil, fmt.Errorf("%w (for a pull request, write --baseline '#%s')", err, spec)
	}
	if hint := usage.DidYouMean(Kind(spec), []string{LatestTag, LastSuccess, Changed}); hint != "" {
		return nil, usage.Errorf("no such revision or kind of baseline%s", hint)
	}
	return nil, fmt.Errorf("%w (%s)", err, cutoffInstead)
}

// cutoffInstead is the way out that works in any repository.
const cutoffInstead = "--baseline none --max-age 14d needs no baseline"

func (w *Window) landedPull(ctx context.Context, spec string) (*Baseline, error) {
	number, err := parsePR(spec)
	if err != nil {
		return nil, err
	}
	landed, open, err := w.findPulls(ctx, []int{number})
	switch {
	case err != nil:
		return nil, err
	case open[number] != nil:
		return nil, usage.Errorf("no commit of %s landed that pull request; its head is --baseline %s", w.Head.Name, open[number].Hash.Short())
	case landed[number] == nil:
		return nil, w.pullNotFound(number)
	}
	return &Baseline{Ref: history.Ref{Name: spec, Hash: landed[number].Hash}, How: "the commit that landed it"}, nil
}

func parsePR(spec string) (int, error) {
	number, err := strconv.ParseUint(strings.TrimPrefix(spec, "#"), 10, 31)
	if err != nil || number == 0 {
		return 0, usage.Errorf("%q is no pull request; write its number, as in '#2917'", spec)
	}
	return int(number), nil
}

// placeBaseline dates the baseline, once it is settled.
func (w *Window) placeBaseline() {
	if w.Baseline == nil {
		return
	}
	w.base = w.Graph.Lineage(w.Baseline.Hash, w.Repository)
	itself := w.base.Landing(w.Baseline.Hash)
	w.Baseline.MergedAt = cmp.Or(w.Lineage.Landing(itself.Hash), itself).Time
	if w.Baseline.Hash != w.Head.Hash && w.base.Has(w.Head.Hash) {
		w.warnf("the baseline %s is newer than head, so no commit is recent", w.Baseline.Name)
	}
}
