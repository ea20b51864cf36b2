package action

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/listing/archive"
	"github.com/perfprune/perfprune/internal/measure"
	"github.com/perfprune/perfprune/internal/options"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/textio"
	"github.com/perfprune/perfprune/internal/usage"
)

// A job that runs a fork's code cannot comment. It prints its comparison as one line of its log,
// and a second workflow, which runs none of that code, reads the line and posts the table.
//
// The fork controls the line. So the line holds no Markdown and names no pull request or commit:
// those come from the event. The two workflows may use different releases, so fields may be added
// to the line, but not changed.

// relayCommand is the value of the input command in the second workflow.
const relayCommand = "comment"

// maxRelayedBytes limits the line's content once it is decompressed.
const maxRelayedBytes = 8 << 20

// relayed is the line's content, which is JSON, compressed with gzip and encoded in base64.
type relayed struct {
	HasResult bool         `json:"has_result"`
	Accepted  bool         `json:"accepted"`
	OutOfTime bool         `json:"out_of_time"`
	Runs      uint         `json:"runs"`
	Rows      []relayedRow `json:"rows"`
}

type relayedRow struct {
	Metric         string          `json:"metric"`
	Unit           string          `json:"unit"`
	HigherIsBetter bool            `json:"higher_is_better"`
	Verdict        measure.Verdict `json:"verdict"`
	// Figures are the values before and after, the change, and the two ends of its interval.
	Figures [5]figure `json:"figures"`
	Counts  [2]int    `json:"counts"`
}

// figure is a float64 that is written as a string, since JSON has no infinity.
type figure float64

func (f figure) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(f), 'g', 12, 64), nil
}

func (f *figure) UnmarshalText(text []byte) error {
	value, err := strconv.ParseFloat(string(text), 64)
	*f = figure(value)
	return err
}

func relayPrefix(key string) string { return "perfprune-comparison:" + url.QueryEscape(key) + ":" }

// logComparison prints a pull request's comparison as one encoded line of the log, in a collapsed
// group, for relayComparison to read in another workflow.
func (s *step) logComparison(r *job.Result, key string) {
	content := relayed{r.SubjectRuns, r.Accepted, r.OutOfTime, uint(len(r.Runs)), report.Map(r.Comparison, func(c measure.Comparison) relayedRow {
		figures := [5]figure{figure(c.Before), figure(c.After), figure(c.Delta), figure(c.Low), figure(c.High)}
		return relayedRow{c.Metric, c.Unit, c.Direction == measure.Higher, c.Verdict, figures, [2]int{c.CountBefore, c.CountAfter}}
	})}
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	_ = json.NewEncoder(compressor).Encode(content) // it writes to memory
	_ = compressor.Close()
	s.print("::group::The comparison, for a workflow with `command: comment`\n" +
		relayPrefix(key) + base64.StdEncoding.EncodeToString(packed.Bytes()) + "\n::endgroup::")
}

// relayComparison carries out `command: comment`. It reads the comparison that logComparison
// printed in the finished run's log, and posts it on that run's pull request. It succeeds without
// posting if the pull request has a newer commit, or the log has no comparison.
func (s *step) relayComparison(ctx context.Context) error {
	if s.event.name != "workflow_run" || s.event.WorkflowRun == nil {
		return usage.Errorf("`command: comment` posts what a finished run has measured, so it needs the workflow_run event")
	}
	if err := s.refuseOtherInputs(relayCommand, []string{"comment-key"}); err != nil {
		return err
	}
	settings, err := options.Parse(options.Run, options.Settings{"comment-key": options.Lines(s.input("comment-key"))})
	if err != nil {
		return err
	}
	p := s.planWorkflowRun(ctx, inputs{declined: map[string]bool{"pr": true, "comment": true}})
	if p.pr == 0 {
		s.log("The finished run is not of the newest commit of a pull request, so there is nothing to post.")
		return nil
	}
	encoded, err := s.findInLog(ctx, p.listing, relayPrefix(settings.CommentKey))
	if err != nil {
		return err
	}
	if encoded == "" {
		s.warn(fmt.Sprintf("the finished run printed no comparison with the comment-key %q: it failed early, or has commented itself", settings.CommentKey))
		return nil
	}
	content, err := decodeRelayed(encoded)
	if err != nil {
		return usage.Errorf("the comparison in the finished run's log is damaged (%v); run that workflow again", err)
	}

	marker := githubapi.Marker(settings.CommentKey)
	markdown := s.relayedMarkdown(content, p, githubapi.MaxCommentBytes-len(marker)-1)
	s.setSummary(markdown)
	client, err := githubapi.New(s.env.GitHub, s.env.Repository)
	if err != nil {
		return err
	}
	comment, err := client.Upsert(ctx, p.pr, marker, marker+"\n"+markdown)
	if err != nil {
		return err
	}
	s.setOutput("comment-url", comment.URL)
	s.log("The report is at " + comment.URL)
	return nil
}

// findInLog returns the rest of the last line of a run's log that starts with prefix, or "".
func (s *step) findInLog(ctx context.Context, address, prefix string) (found string, err error) {
	log, err := s.env.Open(ctx, address)
	if err != nil {
		return "", err
	}
	defer log.Close()
	_, err = archive.Each(ctx, log, func(text io.Reader) error {
		lines := textio.NewLines(textio.Decode(text))
		for lines.Next() {
			if rest, ok := bytes.CutPrefix(textio.Unwrapped(lines.Line().Text), []byte(prefix)); ok {
				found = string(bytes.TrimSpace(rest))
			}
		}
		return lines.Err()
	})
	return found, err
}

// decodeRelayed unpacks the line from a pull request's job. A stranger may have written it, so its size
// and its verdicts are checked.
func decodeRelayed(encoded string) (content relayed, err error) {
	packed, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return content, err
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return content, err
	}
	if err := json.NewDecoder(io.LimitReader(text, maxRelayedBytes)).Decode(&content); err != nil {
		return content, err
	}
	verdicts := []measure.Verdict{measure.Worse, measure.Better, measure.Same, measure.Unclear}
	if slices.ContainsFunc(content.Rows, func(row relayedRow) bool { return !slices.Contains(verdicts, row.Verdict) }) {
		return content, errors.New("a row has an unknown verdict")
	}
	return content, nil
}

// relayedMarkdown renders the relayed comparison as a comment of at most limit bytes.
func (s *step) relayedMarkdown(content relayed, p plan, limit int) string {
	result := &job.Result{SubjectRuns: content.HasResult, Accepted: content.Accepted, OutOfTime: content.OutOfTime}
	result.PR = p.pr
	result.Comparison = report.Map(content.Rows, func(row relayedRow) measure.Comparison {
		direction := measure.Lower
		if row.HigherIsBetter {
			direction = measure.Higher
		}
		f := row.Figures
		return measure.Comparison{
			Metric: row.Metric, Unit: row.Unit, Direction: direction, Verdict: row.Verdict, CountBefore: row.Counts[0], CountAfter: row.Counts[1],
			Before: float64(f[0]), After: float64(f[1]), Delta: float64(f[2]), Low: float64(f[3]), High: float64(f[4]),
		}
	})
	return report.FitMarkdown(s.env.GitHub.Server(), s.env.Repository, limit, func(page *report.Page) {
		page.Printf("### perfprune: %s", runreport.Headline(result))
		comparison.Markdown(page, result.Comparison)
		if result.CountRows(measure.Worse) > 0 && !result.Accepted {
			page.Printf("\nIf this is intended, add the label `%s`.", finding.AcceptLabel)
		}
		page.Printf("\n<sub>%s was compared with its base in %d runs on one machine. The figures come from [the pull request's own job](%s), "+
			"and the pull request can change how that job measures.</sub>", page.CommitLink(p.pull.Head), content.Runs, p.listing)
	})
}
