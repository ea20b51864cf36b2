package attributereport

import (
	_ "embed" // for the template
	"html/template"
	"io"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/report"
	"github.com/perfprune/perfprune/internal/report/comparison"
	"github.com/perfprune/perfprune/internal/window"
)

//go:embed page.html.tmpl
var pageText string

var pageTemplate = report.HTMLTemplate(pageText)

type htmlPage struct {
	report.HTMLPage
	Notices                  []string
	Findings                 []htmlFinding
	ComparisonTitle          string
	Comparison               template.HTML
	DriftTitle               string
	StaleTitle, StaleMeaning string
	Drifts, Stale            []chart
}

type htmlFinding struct {
	Title, Gist, SuspectsTitle, Bounds string
	Remarks                            []string
	Open, Stands                       bool
	Charts                             []chart
	Cautions                           []caution
	Suspects, Cleared, Next            report.HTMLCommits
}

// HTML writes the report as one page. Server is GitHub's web address.
func HTML(w io.Writer, r *attribute.Result, server string) error {
	stale := unrecoveredStale(r)
	p := htmlPage{
		HTMLPage: report.HTMLPage{Headline: headline(r), Facts: facts(r), Warnings: r.Warnings}, Notices: notices(r),
		DriftTitle: driftTitle, Drifts: report.Map(r.Drifts, driftChart),
		StaleTitle: staleTitle(len(stale)), StaleMeaning: staleMeaning, Stale: report.Map(stale, changeChart),
	}
	full, _ := leadingFindings(r, 2*mostFindings)
	for i, f := range r.Findings {
		p.Findings = append(p.Findings, newHTMLFinding(report.NewSite(server, r.Repository), f, i < len(full)))
	}
	if c := r.Comparison; c != nil {
		p.ComparisonTitle, p.Comparison = comparisonTitle(c, history.Hash.Short), comparison.HTML(c.Rows)
	}
	return pageTemplate().Execute(w, p)
}

func newHTMLFinding(site report.Site, f attribute.Finding, open bool) htmlFinding {
	lead := f.Changes[0]
	rows, _ := groupedSuspects(f)
	suspects := report.Map(rows, func(row suspectRow) report.HTMLCommit { return site.Commit(row.Summary, row.note) })
	cleared := report.Map(f.Cleared, func(c attribute.Cleared) report.HTMLCommit { return site.Commit(c.Summary, "") })
	next := report.Map(f.Next, func(c window.Summary) report.HTMLCommit { return site.Commit(c, "") })
	return htmlFinding{
		Title: findingTitle(f), Gist: delta(lead.Shift) + " " + lead.Metric, SuspectsTitle: suspectsTitle(f),
		Bounds: bounds(f, history.Hash.Short), Remarks: remarks(f),
		Open: open, Stands: f.Stands(), Charts: report.Map(f.Changes, changeChart), Cautions: cautions(f),
		Suspects: report.FoldCommits(suspects, mostSuspects), Cleared: report.FoldCommits(cleared, mostSuspects),
		Next: report.FoldCommits(next, mostSuspects),
	}
}
