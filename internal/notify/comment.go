package notify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/report/runreport"
	"github.com/perfprune/perfprune/internal/window"
	"github.com/perfprune/perfprune/internal/words"
)

// maxShown limits the findings in one comment. A pull request has several only if more than one
// of its commits is a culprit.
const maxShown = 5

// jobLink matches the link to the job at the end of a comment. An edit keeps the old link unless it
// adds a finding, because the job that edits did not measure what the comment shows.
var jobLink = regexp.MustCompile(`(?m)^<sub>Reported by \[this job\]\((https?://[^\s()]+)\)`)

func jobURLIn(body string) string {
	if match := jobLink.FindStringSubmatch(body); match != nil {
		return match[1]
	}
	return ""
}

// markdown returns the comment about one pull request's findings, in at most limit bytes.
func (n Notifier) markdown(findings []*finding.Finding, jobURL string, limit int) string {
	order := []finding.State{finding.Open, finding.Accepted, finding.Fixed, finding.Retracted}
	findings = slices.SortedStableFunc(slices.Values(findings), func(a, b *finding.Finding) int {
		return cmp.Compare(slices.Index(order, n.commentState(a)), slices.Index(order, n.commentState(b)))
	})
	return report.FitMarkdown(n.Server, n.Client.Repository(), limit, func(p *report.Page) {
		p.Printf("### perfprune: %s", headline(findings[0].Kind, n.commentState(findings[0])))
		for _, f := range findings[:min(len(findings), maxShown)] {
			n.writeFinding(p, f)
		}
		if len(findings) > maxShown {
			p.Printf("\nThe job's report has %s.", words.Count(len(findings)-maxShown, "more finding"))
		}
		if slices.ContainsFunc(findings, func(f *finding.Finding) bool {
			return f.Kind == finding.Regression && n.commentState(f) == finding.Open
		}) {
			p.Printf("\n**If this is intended,** add the label `%s` to this pull request, or comment `/perfprune accept` "+
				"if the repository has the bot. Otherwise, this comment will be updated when a later commit fixes it.", finding.AcceptLabel)
		}
		if jobURL != "" {
			p.Printf("\n<sub>Reported by [this job](%s).</sub>", jobURL)
		}
	})
}

func headline(kind finding.Kind, state finding.State) string {
	switch {
	case state == finding.Retracted:
		return "this pull request caused no regression after all"
	case kind == finding.Failure && state == finding.Fixed:
		return "fixed, the benchmark runs again"
	case kind == finding.Failure:
		return "this pull request broke the benchmark"
	case state == finding.Fixed:
		return "this pull request's regression is fixed"
	case state == finding.Accepted:
		return "this pull request's regression is accepted"
	}
	return "this pull request caused a performance regression"
}

// writeFinding writes one finding's part of the comment. The measurements are shown in full while
// it is open, collapsed once it is accepted or fixed, and left out if it is retracted.
func (n Notifier) writeFinding(p *report.Page, f *finding.Finding) {
	switch state := n.commentState(f); {
	case state == finding.Open:
		n.writeEvidence(p, f)
		return
	case state == finding.Retracted && f.Withdrawn:
		p.Printf("\n**Retracted.** A later job measured %s again, and found no difference.", p.CommitLink(f.Culprit.Hash))
		return
	case state == finding.Retracted:
		p.Printf("\n**Retracted.** The project now counts the change in %s as an improvement.", p.CommitLink(f.Culprit.Hash))
		return
	case state == finding.Accepted:
		p.Printf("\n**Accepted.** The regression in %s has been marked as intended.", p.CommitLink(f.Culprit.Hash))
	case f.FixedBy == nil:
		p.Printf("\n**Fixed.** The effect of %s was gone at %s.", p.CommitLink(f.Culprit.Hash), p.CommitLink(f.FixedAt))
	case f.FixedBy.PR == 0:
		p.Printf("\n**Fixed** by %s %s.", p.CommitLink(f.FixedBy.Hash), title(*f.FixedBy))
	default:
		p.Printf("\n**Fixed** by %s (%s) %s.", p.PullLink(f.FixedBy.PR), p.CommitLink(f.FixedBy.Hash), title(*f.FixedBy))
	}
	p.Folded("What was measured", func() { n.writeEvidence(p, f) })
}

func (n Notifier) writeEvidence(p *report.Page, f *finding.Finding) {
	culprit := p.CommitLink(f.Culprit.Hash) + " " + title(*f.Culprit)
	if f.Kind == finding.Failure {
		// The end of the log would help, but nothing masks secrets in a comment.
		p.Printf("\nThe benchmark failed at %s, and ran at its parent %s. The job's log has the error.", culprit, p.CommitLink(f.Before))
	} else {
		p.Printf("\nThe culprit is %s.", culprit)
		comparison.Markdown(p, f.Rows())
		p.Printf("\nConfirmed by %s.", runreport.Evidence(f))
	}

	const longestCommand = 4000 // bytes
	if command := n.RepeatCommand(f.Before, f.After); len(command) <= longestCommand {
		p.Printf("\nTo repeat the comparison:\n\n%s", runreport.ShellBlock(command))
	}
}

// title returns a commit's title as a code span. It removes the backslash that report.Code puts
// before "|", which would be visible outside a table.
func title(c window.Summary) string {
	return strings.ReplaceAll(report.Code(report.Title(c)), `\|`, "|")
}
