package runreport

import (
	_ "embed" // for the template
	"html/template"
	"io"
	"strings"

	"github.com/perfprune/perfprune/internal/finding"
	"github.com/perfprune/perfprune/internal/job"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
)

//go:embed page.html.tmpl
var pageText string

var pageTemplate = report.HTMLTemplate(pageText)

type htmlPage struct {
	report.HTMLPage
	Findings        []htmlFinding
	Notices         []string
	ComparisonTitle string
	Comparison      template.HTML
	Plots           []plot
	MorePlots       int
}

type htmlFinding struct {
	Title, Remarks, Repeat string
	Open, Stands           bool
	Suspects               report.HTMLCommits
	Metrics                template.HTML
}

// HTML writes the report as one page, with a plot of the runs of each metric. Server is GitHub's web address.
func HTML(w io.Writer, r *job.Result, server string) error {
	site := report.NewSite(server, r.Repository)
	p := htmlPage{HTMLPage: report.HTMLPage{Headline: Headline(r), Facts: facts(r), Warnings: r.Warnings}, Notices: notices(r)}
	for _, s := range sections(r) {
		commits := report.Map(s.Suspects, func(c window.Summary) report.HTMLCommit { return site.Commit(c, "") })
		f := htmlFinding{
			Title: s.title, Remarks: strings.Join(s.remarks, " "), Repeat: report.PlainLines(s.repeat), Open: !s.folded,
			Stands:   s.Kind != finding.Improvement && (s.state == finding.New || s.state == finding.Open),
			Suspects: report.FoldCommits(commits, mostListed),
		}
		if len(s.rows) > 0 {
			f.Metrics = comparison.HTML(s.rows)
		}
		p.Findings = append(p.Findings, f)
	}
	if len(r.Comparison) > 0 {
		p.ComparisonTitle, p.Comparison = comparisonTitle(r), comparison.HTML(r.Comparison)
	}
	p.Plots, p.MorePlots = plots(r)
	return pageTemplate().Execute(w, p)
}
