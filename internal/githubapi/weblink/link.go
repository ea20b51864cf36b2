// Package weblink reads the web address of a run, a job, an issue or a comment on GitHub, and
// opens the log or the text that is there. It imports githubapi.
package weblink

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/reponame"
	"github.com/perfprune/perfprune/internal/usage"
)

// Kind is what a Link points to.
type Kind int

// The kinds of Link.
const (
	Run           Kind = iota + 1 // ID is the run
	Job                           // ID is the job
	Thread                        // the text of issue or pull request Thread
	Comment                       // ID is a comment on Thread
	Review                        // ID is a review of Thread
	ReviewComment                 // ID is a comment on a line of Thread
)

// Link is a page on the server that can hold a listing.
type Link struct {
	Repository string // "owner/name"
	Kind       Kind
	ID         int64
	Attempt    int // of a run; zero means the latest
	Thread     int
}

// IsLog reports whether the link is to a run or a job.
func (l Link) IsLog() bool { return l.Kind == Run || l.Kind == Job }

var (
	runPath    = regexp.MustCompile(`^actions/runs/([1-9]\d{0,17})(?:/attempts/([1-9]\d{0,8}))?$`)
	jobPath    = regexp.MustCompile(`^(?:actions/runs/\d+(?:/attempts/\d+)?/jobs?|runs)/([1-9]\d{0,17})$`)
	threadPath = regexp.MustCompile(`^(?:issues|pull)/([1-9]\d{0,8})(?:/files|/changes|/commits|/checks)?$`)
	anchor     = regexp.MustCompile(`^(issuecomment-|pullrequestreview-|discussion_r|r)([1-9]\d{0,17})$`)
	anchors    = map[string]Kind{
		"issuecomment-": Comment, "pullrequestreview-": Review, "discussion_r": ReviewComment, "r": ReviewComment,
	}
)

// Parse reads the web address of a run, an attempt, a job, an issue, a pull request or a
// comment on the configured server. Its errors are the user's mistakes.
func Parse(c githubapi.Config, address string) (Link, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" {
		return Link{}, usage.Errorf("%q is not a web address; %s", address, linkForms(c))
	}
	shown := (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, Fragment: u.Fragment}).String() // the rest may be secret
	path, ok := c.PathOnServer(u)
	if !ok {
		return Link{}, usage.Errorf("%s is not on %s; download it and pass the file, or name its server in GITHUB_SERVER_URL", shown, c.Server())
	}
	if parts := strings.SplitN(path, "/", 3); len(parts) == 3 {
		link := linkWithin(parts[2], u)
		link.Repository = parts[0] + "/" + parts[1]
		if link.Kind != 0 && reponame.Valid(link.Repository) {
			return link, nil
		}
	}
	return Link{}, usage.Errorf("%s is not a run, job, issue, pull request or comment; %s", shown, linkForms(c))
}

func linkForms(c githubapi.Config) string {
	return "use " + c.Server() + "/OWNER/NAME/ and then actions/runs/ID, actions/runs/ID/job/ID, issues/N, pull/N or issues/N#issuecomment-ID"
}

// linkWithin reads the part of u's path that follows the repository.
func linkWithin(path string, u *url.URL) Link {
	if m := runPath.FindStringSubmatch(path); m != nil {
		return Link{Kind: Run, ID: number(m[1]), Attempt: int(number(m[2]))}
	}
	if m := jobPath.FindStringSubmatch(path); m != nil {
		return Link{Kind: Job, ID: number(m[1])}
	}
	m := threadPath.FindStringSubmatch(path)
	if m == nil {
		return Link{}
	}
	if job := number(u.Query().Get("check_run_id")); job > 0 {
		return Link{Kind: Job, ID: job}
	}
	thread := int(number(m[1]))
	if m := anchor.FindStringSubmatch(u.Fragment); m != nil {
		return Link{Kind: anchors[m[1]], ID: number(m[2]), Thread: thread}
	}
	if strings.Contains(u.Fragment, "comment") {
		return Link{} // a mangled link to a comment must not read the issue instead
	}
	return Link{Kind: Thread, Thread: thread}
}

// number returns zero for what is not one.
func number(digits string) int64 {
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0
	}
	return n
}
