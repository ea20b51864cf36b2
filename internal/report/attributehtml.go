package report

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"io"
	"sync"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/window"
)

//go:embed attribute.html.tmpl
var attributePage string

var attributeTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"plain": Plain}).Parse(attributePage))
})

type htmlPage struct {
	Headline                 string
	Facts                    [][2]string
	Warnings                 []string
	Findings                 []htmlFinding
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
	Suspects, Cleared, Next            htmlCommits
}

// htmlCommits folds the end of a long list away.
type htmlCommits struct{ Shown, Folded []htmlCommit }

type htmlCommit struct{ Hash, URL, PR, PRURL, Merged, Subject, Note string }

// AttributeHTML writes the report as one page, which needs no script and loads nothing. Server is
// GitHub's web address.
func AttributeHTML(w io.Writer, r *attribute.Result, server string) error {
	stale := standingStale(r)
	p := htmlPage{
		Headline: attributeHeadline(r), Warnings: r.Warnings,
		Facts:      convert(attributeFacts(r), func(f fact) [2]string { return [2]string{f.label, f.text} }),
		DriftTitle: driftTitle, Drifts: convert(r.Drifts, driftChart),
		StaleTitle: staleTitle(len(stale)), StaleMeaning: staleMeaning, Stale: convert(stale, changeChart),
	}
	var site htmlSite
	if r.Repository != "" {
		site = htmlSite(server + "/" + r.Repository)
	}
	full, _ := leadingFindings(r, 2*mostFindings)
	for i, f := range r.Findings {
		p.Findings = append(p.Findings, site.finding(f, i < len(full)))
	}
	return attributeTemplate().Execute(w, p)
}

// htmlSite is the repository's web address, or empty if that is unknown.
type htmlSite string

func (site htmlSite) finding(f attribute.Finding, open bool) htmlFinding {
	lead := f.Changes[0]
	return htmlFinding{
		Title: findingTitle(f), Gist: delta(lead.Shift) + " " + lead.Metric, SuspectsTitle: suspectsTitle(f),
		Bounds: bounds(f, history.Hash.Short), Remarks: remarks(f),
		Open: open, Stands: f.Stands(), Charts: convert(f.Changes, changeChart), Cautions: cautions(f),
		Suspects: foldCommits(convert(f.Suspects, func(s attribute.Suspect) htmlCommit { return site.commit(s.Summary, suspectNote(s)) })),
		Cleared:  foldCommits(convert(f.Cleared, func(c attribute.Cleared) htmlCommit { return site.commit(c.Summary, "") })),
		Next:     foldCommits(convert(f.Next, func(c window.Summary) htmlCommit { return site.commit(c, "") })),
	}
}

func (site htmlSite) commit(c window.Summary, note string) htmlCommit {
	commit := htmlCommit{Hash: c.Hash.Short(), Merged: day(c.MergedAt), Subject: clip(Plain(title(c)), 200), Note: note}
	if c.PR != 0 {
		commit.PR = prLabel(c.PR)
	}
	if site != "" {
		commit.URL, commit.PRURL = fmt.Sprint(site, "/commit/", c.Hash), fmt.Sprint(site, "/pull/", c.PR)
	}
	return commit
}

func foldCommits(commits []htmlCommit) htmlCommits {
	shown := min(len(commits), mostSuspects)
	return htmlCommits{commits[:shown], commits[shown:]}
}
