package fakegithub

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Pull is a pull request. Only Number and Head must be set.
type Pull struct {
	Number       int
	Author, Body string
	Head         history.Hash
	Branch       string         // "topic" by default
	Fork         string         // "owner/name" of the branch, if it is not the Server's repository
	Base         string         // the default branch by default
	Landed       history.Hash   // set if it is merged
	TestMerge    history.Hash   // of an open one
	Closed       bool           // without being merged
	Commits      []history.Hash // others that it brought in, beside Head and Landed
	// Reviews and LineComments hold texts by id.
	Reviews, LineComments map[int64]string

	baseWhenOpened history.Hash
}

// AddPull opens a pull request, or replaces it. It sets no ref in the git repository.
func (s *Server) AddPull(pull Pull) {
	pull.Branch, pull.Fork = cmp.Or(pull.Branch, "topic"), cmp.Or(pull.Fork, s.Repository)
	pull.Base = cmp.Or(pull.Base, s.git.defaultBranch)
	if tip := s.git.ref("refs/heads/" + pull.Base); tip != nil {
		pull.baseWhenOpened = tip.hash
	}
	s.AddIssue(Issue{Number: pull.Number, Author: pull.Author, Body: pull.Body, Closed: pull.Closed || pull.merged()})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls[pull.Number] = &pull
}

func (p *Pull) merged() bool { return !p.Landed.IsZero() }

// mergedAt has pull requests merged in the order of their numbers.
func (p *Pull) mergedAt() any {
	if !p.merged() {
		return nil
	}
	return longAgo.Add(time.Duration(p.Number) * time.Minute)
}

// pullsWhere returns pull requests, oldest first. They are never changed, only replaced.
func (s *Server) pullsWhere(keep func(*Pull) bool) []*Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	var pulls []*Pull
	for _, number := range slices.Sorted(maps.Keys(s.pulls)) {
		if keep(s.pulls[number]) {
			pulls = append(pulls, s.pulls[number])
		}
	}
	return pulls
}

func (s *Server) pull(number int64) *Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pulls[int(number)]
}

func (s *Server) addPullRoutes() {
	s.addRoute("GET"+inRepo+"pulls", "pull-requests", s.listPulls)
	s.addRoute("GET"+inRepo+"pulls/comments/{comment_id}", "pull-requests", s.getLineComment)
	s.addRoute("GET"+inRepo+"pulls/{pull_number}/reviews/{review_id}", "pull-requests", s.getReview)
}

func (p *Pull) label() string {
	owner, _, _ := strings.Cut(p.Fork, "/")
	return owner + ":" + p.Branch
}

func (s *Server) listPulls(call *apiCall) apiReply {
	state, head := cmp.Or(call.FormValue("state"), "open"), call.FormValue("head")
	pulls := s.pullsWhere(func(p *Pull) bool {
		return (state == "all" || (state == "closed") == (p.Closed || p.merged())) && (head == "" || head == p.label())
	})
	slices.Reverse(pulls)
	return paged(call, pulls, func(p *Pull) Object { return s.PullJSON(p.Number) })
}

// PullJSON renders a pull request that was added, as lists and events do.
func (s *Server) PullJSON(number int) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.pulls[number]
	side := func(repository, branch string, tip history.Hash) Object {
		owner, _, _ := strings.Cut(repository, "/")
		return Object{"label": owner + ":" + branch, "ref": branch, "sha": tip.String(), "user": s.userJSON(owner), "repo": s.RepositoryJSON(repository)}
	}
	o := s.threadJSON(s.issues[number], "comments commits diff issue patch review_comment review_comments statuses")
	o["head"], o["base"] = side(p.Fork, p.Branch, p.Head), side(s.Repository, p.Base, p.baseWhenOpened)
	o["merged_at"], o["merge_commit_sha"], o["auto_merge"] = p.mergedAt(), nil, nil
	if merge := cmp.Or(p.Landed, p.TestMerge); !merge.IsZero() {
		o["merge_commit_sha"] = merge.String()
	}
	o["_links"] = s.links("comments commits statuses html issue review_comments review_comment self")
	return o
}

func (s *Server) links(names string) Object { return fill(Object{}, Object{"href": s.APIURL}, names) }

func (s *Server) reviewJSON(p *Pull, id int64, body string) Object {
	return s.resource("html pull_request", Object{
		"id": id, "body": body, "user": s.userJSON(Maintainer), "commit_id": p.Head.String(),
		"author_association": "NONE", "_links": s.links("self html pull_request"),
	})
}

func (s *Server) getReview(call *apiCall) apiReply {
	p, id := s.pull(call.Int("pull_number")), call.Int("review_id")
	if p == nil || p.Reviews[id] == "" {
		return notFound()
	}
	return success(fill(s.reviewJSON(p, id, p.Reviews[id]), "COMMENTED", "state"))
}

func (s *Server) getLineComment(call *apiCall) apiReply {
	id := call.Int("comment_id")
	pulls := s.pullsWhere(func(p *Pull) bool { return p.LineComments[id] != "" })
	if len(pulls) == 0 {
		return notFound()
	}
	o := s.reviewJSON(pulls[0], id, pulls[0].LineComments[id])
	o["path"], o["diff_hunk"], o["original_commit_id"], o["pull_request_review_id"] = "README", "@@", o["commit_id"], nil
	return success(fill(o, longAgo, "created_at updated_at"))
}
