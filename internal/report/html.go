package report

import (
	_ "embed" // for the template
	"fmt"
	"html/template"
	"sync"

	"github.com/perfprune/perfprune/internal/window"
)

//go:embed page.html.tmpl
var pageLayout string

// HTMLPage is what every page shows. The data of a template from HTMLTemplate must embed it.
type HTMLPage struct {
	Headline string
	Facts    []Fact
	Warnings []string
}

// HTMLTemplate combines text with the shared page layout, which needs no script and loads nothing.
// The returned function parses the template on its first call, and panics if it is invalid. The
// text must define "body", and may define "style". It can call the function plain, which is Plain,
// and the template "commits" with an HTMLCommits.
func HTMLTemplate(text string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		layout := template.Must(template.New("").Funcs(template.FuncMap{"plain": Plain}).Parse(pageLayout))
		return template.Must(layout.Parse(text))
	})
}

// HTMLCommit is a commit's line in a list.
type HTMLCommit struct{ Hash, URL, PR, PRURL, Merged, Subject, Note string }

// HTMLCommits is a list of commits, with the end of a long one folded away.
type HTMLCommits struct{ Shown, Folded []HTMLCommit }

// FoldCommits splits commits into the first n, which a page shows, and the others, which it
// collapses.
func FoldCommits(commits []HTMLCommit, n int) HTMLCommits {
	n = min(n, len(commits))
	return HTMLCommits{commits[:n], commits[n:]}
}

// Site is a repository's web address, or empty if that is unknown.
type Site string

// NewSite returns the URL of a repository, given GitHub's base URL and "owner/name". It returns the
// empty Site if repository is empty.
func NewSite(server, repository string) Site {
	if repository == "" {
		return ""
	}
	return Site(server + "/" + repository)
}

// Commit returns the data for one commit in an HTML list. It has links only if the site is known.
func (site Site) Commit(c window.Summary, note string) HTMLCommit {
	commit := HTMLCommit{Hash: c.Hash.Short(), Merged: Day(c.MergedAt), Subject: Clip(Plain(Title(c)), 200), Note: note}
	if c.PR != 0 {
		commit.PR = PRLabel(c.PR)
	}
	if site != "" {
		commit.URL, commit.PRURL = fmt.Sprint(site, "/commit/", c.Hash), fmt.Sprint(site, "/pull/", c.PR)
	}
	return commit
}
