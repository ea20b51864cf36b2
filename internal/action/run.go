package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/perfprune/perfprune/internal/app"
	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/usage"
	"github.com/perfprune/perfprune/internal/words"
)

// checkMayRun refuses `command: run` where the checkout may hold unmerged code and the job may
// hold secrets. The other commands read history from the API there, but run must use the checkout.
func (s *step) checkMayRun(in inputs, p plan) error {
	if in.command != options.Run || p.trustHistory || in.source != options.SourceAuto {
		return nil
	}
	advice := "to measure only merged commits from a checkout that you trust, set `source: git` and `pr: false`"
	if s.event.name == "push" {
		advice = "to measure this branch as it is, set `pr: false`"
	}
	return usage.Errorf("on this %s event the checkout may hold unmerged code, which only the pull_request event may run; %s", s.event.name, advice)
}

// run benchmarks the window or the pull request, sets the outputs and publishes the report. If a
// pull request's report was not posted as a comment, it prints the comparison for a second workflow
// to post.
func (s *step) run(ctx context.Context, inv *app.Invocation, p plan, in inputs) error {
	input, err := s.openListing(ctx, in.listing)
	if err != nil {
		return err
	}
	defer input.Close()
	if checkoutKeepsToken(inv.Options.Repo) {
		s.warn("the checkout has left its token where the benchmark can read it; set `persist-credentials: false` on actions/checkout")
	}
	benchmarked, err := inv.Run(ctx, input, app.Benchmark{
		Script: in.benchmark, CheckHead: func(head history.Ref) error { return p.checkHead(inv.Options, head) },
	})
	if err != nil {
		return err
	}
	if err := s.applyFrame(inv, p, &benchmarked.Frame); err != nil {
		return err
	}
	for _, address := range benchmarked.Notified {
		s.log("Commented on a culprit's pull request: " + address)
	}
	s.reportRegressions(benchmarked.Result, inv.Options.FailOnRegression)
	err = s.publish(ctx, inv, benchmarked)
	if benchmarked.PR != 0 && !s.hasOutput("comment-url") {
		s.logComparison(benchmarked.Result, inv.Options.CommentKey)
	}
	if err != nil {
		return errors.Join(err, benchmarked.PushErr)
	}
	return benchmarked.ExitError()
}

// credentialSetting matches the ways in which a checkout keeps a token in its git configuration:
// as a header, in a file that it includes, or in a URL.
var credentialSetting = regexp.MustCompile(`(?im)^\s*(extraheader\s*=\s*"?authorization:|path\s*=.*git-credentials-)|https?://([^/\s]+:|gh[a-z]_|github_pat_)[^/\s]+@`)

// checkoutKeepsToken reports whether the checkout's git configuration holds credentials, which the
// benchmark could read.
func checkoutKeepsToken(repo string) bool {
	config, _ := os.ReadFile(filepath.Join(repo, ".git", "config"))
	return credentialSetting.Match(config)
}

func (s *step) logProgress(progress job.Progress) {
	if progress.Status != "" {
		s.log(runreport.LogLine(progress))
	}
}

// reportRegressions sets the outputs regressions and culprits. It annotates each new regression, or
// a pull request that is worse than its base: as an error if fails is set, and otherwise as a
// warning.
func (s *step) reportRegressions(r *job.Result, fails bool) {
	level := "warning"
	if fails {
		level = "error"
	}
	type culprit struct {
		SHA string `json:"sha"`
		PR  *int   `json:"pr"`
	}
	culprits := []culprit{}
	regressions := r.FindingsWith(finding.Regression, finding.New)
	for _, f := range regressions {
		cause := "one of " + words.Count(len(f.Suspects), "commit") + " up to " + f.To.Short()
		if f.Culprit != nil {
			culprits = append(culprits, culprit{f.Culprit.Hash.String(), report.OrNull(f.Culprit.PR)})
			cause = f.Culprit.Hash.Short() + " " + report.Title(*f.Culprit)
			if f.Culprit.PR != 0 {
				cause += fmt.Sprintf(" (#%d)", f.Culprit.PR)
			}
		}
		s.annotate(level, "New regression in "+cause+": "+worseMetrics(f.Rows()))
	}
	count := len(regressions)
	if r.PR != 0 && !r.Accepted && r.CountRows(measure.Worse) > 0 {
		count = r.CountRows(measure.Worse)
		s.annotate(level, "This pull request is worse than its base: "+worseMetrics(r.Comparison))
	}
	encoded, _ := json.Marshal(culprits) // strings and numbers cannot fail
	s.setOutput("culprits", string(encoded))
	s.setOutput("regressions", count)
}

// worseMetrics lists the first few metrics that got worse, with their changes.
func worseMetrics(rows []measure.Comparison) string {
	var changes []string
	for _, row := range rows {
		if row.Verdict == measure.Worse {
			changes = append(changes, strings.TrimSpace(row.Metric+" "+comparison.Change(row)))
		}
	}
	return words.Some(changes)
}
