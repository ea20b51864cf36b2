package bot

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/listing"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/prunereport"
	"github.com/perfprune/perfprune/internal/usage"
)

var errWhyWhat = usage.Errorf("why takes one pull request, or a hash of 7 or more digits, of this repository, and no options: `/perfprune why #2619`")

var askedHash = regexp.MustCompile(`^(?:commit/|pull/\d+/commits/)?([0-9a-f]{7,40})$`)

// parseAsked reads the argument of why: a hash, a pull request's number, or the URL of either. Seven
// or more digits are a hash. Anything else is a usage error.
func (t *task) parseAsked(word string) (listing.Entry, error) {
	word = strings.TrimRight(strings.ToLower(word), "?.,/")
	word = strings.TrimPrefix(word, strings.ToLower(t.address(location{})))
	if m := askedHash.FindStringSubmatch(word); m != nil {
		return listing.Entry{Line: 1, Hash: m[1]}, nil
	}
	if number := history.ParsePR(strings.TrimPrefix(word, "pull/")); number != 0 {
		return listing.Entry{Line: 1, PR: number}, nil
	}
	return listing.Entry{}, errWhyWhat
}

// why prunes again with the report's listing, options and time, and replies with the verdict on the
// commit or pull request that word names. It does not change the report.
func (t *task) why(ctx context.Context, word string) (Outcome, error) {
	asked, err := t.parseAsked(word)
	if err != nil {
		return Outcome{}, err
	}
	basis, err := t.findBasis(ctx)
	if err != nil {
		return Outcome{}, err
	}
	inv, err := t.startPrune(ctx, basis.settings)
	if err != nil {
		return Outcome{}, err
	}
	defer inv.Close()
	result, err := t.prune(ctx, inv, basis.listing)
	if err != nil {
		return Outcome{}, err
	}
	heading, verdicts := report.Code(asked.Name())+":", verdictsOn(result.Result, asked)
	if len(verdicts) == 0 {
		heading = report.Code(asked.Name()) + " is not in the listing, so it is not queued. If it were listed:"
		verdicts, err = t.ifListed(ctx, basis.settings, result.Result, asked)
		if err != nil {
			return Outcome{}, err
		}
	}
	return t.reply(ctx, heading+" "+t.explain(result.Result, verdicts)+"\n<sub>"+basis.note+"</sub>\n")
}

// basis is the listing and the settings with which why prunes, and a note on where they came from.
type basis struct {
	listing  chosenListing
	settings options.Settings
	note     string
}

// findBasis returns the listing and options that the thread's report was made with. If there is no
// report, or it does not record them, it returns those that a plain /perfprune would use.
func (t *task) findBasis(ctx context.Context) (basis, error) {
	inv, err := t.startPrune(ctx, nil)
	if err != nil {
		return basis{}, err
	}
	defer inv.Close()
	comment, stored, err := t.fetchReport(ctx, inv)
	if err != nil {
		return basis{}, err
	}
	if stored != nil {
		return basis{chosenListing{location: stored.Listing}, stored.Options, fmt.Sprintf("With the listing, options and time of [the report](%s).", comment.URL)}, nil
	}
	lack := "This thread has no report yet"
	if comment != nil {
		lack = "The report on this thread does not record its listing and options"
	}
	s, err := t.listingInThread(ctx)
	return basis{s, nil, lack + ", so this is what `/perfprune` would say."}, err
}

// verdictsOn returns the verdicts on the asked commit or pull request, without duplicate entries.
func verdictsOn(r *prune.Result, asked listing.Entry) (verdicts []prune.Commit) {
	for _, c := range r.Commits {
		named := c.PR == asked.PR
		if asked.Hash != "" {
			named = strings.HasPrefix(c.SHA(), asked.Hash) || strings.HasPrefix(c.Listed, asked.Hash)
		}
		if named && c.Reason != prune.Duplicate {
			verdicts = append(verdicts, c)
		}
	}
	return verdicts
}

// ifListed returns the verdict that an unlisted commit would get, by pruning it alone with the head
// and time of r. It is a usage error if there is no such commit or pull request.
func (t *task) ifListed(ctx context.Context, settings options.Settings, r *prune.Result, asked listing.Entry) ([]prune.Commit, error) {
	same := options.Settings{"head": {r.Head.Hash.String()}, "now": {r.Now.Format(time.RFC3339)}}
	inv, err := t.startPrune(ctx, same.Over(settings))
	if err != nil {
		return nil, err
	}
	defer inv.Close()
	alone, err := inv.PruneEntry(ctx, asked)
	if errors.Is(err, history.ErrNotFound) {
		return nil, usage.Errorf("%s is not in the listing, and %s has no such commit or pull request; check it for a typing error", asked.Name(), t.Repository)
	}
	if err != nil {
		return nil, err
	}
	return alone.Commits, nil
}

func (t *task) explain(r *prune.Result, verdicts []prune.Commit) string {
	const most = 3
	var parts []string
	for _, c := range verdicts[:min(most, len(verdicts))] {
		parts = append(parts, prunereport.VerdictMarkdown(r, c, t.env.GitHub.Server()))
	}
	if len(verdicts) > most {
		parts = append(parts, fmt.Sprintf("That matches %d more. Ask about one by its whole hash.\n", len(verdicts)-most))
	}
	return strings.Join(parts, "\n")
}
