package fakegithub

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Issue is an issue, or the conversation of a pull request.
type Issue struct {
	Number       int
	Author, Body string // Author is Maintainer by default
	Closed       bool
}

// Comment is a comment on an Issue.
type Comment struct {
	ID           int64
	Thread       int
	Author, Body string
	URL          string
	Edits        int
	Reactions    []Reaction
	created      time.Time
}

// Reaction is someone's reaction, such as "eyes", to a Comment.
type Reaction struct{ Author, Content string }

// AddIssue opens an issue, or replaces its text.
func (s *Server) AddIssue(issue Issue) {
	s.mu.Lock()
	defer s.mu.Unlock()
	issue.Author = cmp.Or(issue.Author, Maintainer)
	s.issues[issue.Number] = &issue
}

// AddComment comments on an issue or a pull request.
func (s *Server) AddComment(thread int, author, body string) Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &Comment{ID: s.nextID(), Thread: thread, Author: author, Body: body, created: time.Now().UTC().Truncate(time.Second)}
	c.URL = fmt.Sprintf("%s#issuecomment-%d", s.threadURL(thread), c.ID)
	s.comments[c.ID], s.threads[thread] = c, append(s.threads[thread], c)
	return *c
}

// DeleteComment removes a comment, if it exists.
func (s *Server) DeleteComment(id int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.comments[id]; c != nil {
		s.remove(c)
	}
}

func (s *Server) remove(c *Comment) {
	delete(s.comments, c.ID)
	s.threads[c.Thread] = slices.DeleteFunc(s.threads[c.Thread], func(other *Comment) bool { return other == c })
}

// Comments returns a thread's comments, oldest first.
func (s *Server) Comments(thread int) []Comment {
	s.mu.Lock()
	defer s.mu.Unlock()
	var comments []Comment
	for _, c := range s.threads[thread] {
		comments = append(comments, *c)
	}
	return comments
}

func (s *Server) threadURL(number int) string {
	if s.pulls[number] != nil {
		return s.Link("pull/%d", number)
	}
	return s.Link("issues/%d", number)
}

// issueJSON renders an issue or a pull request that was added, as the API and events do.
func (s *Server) issueJSON(number int) Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	issue := s.issues[number]
	o := s.threadJSON(issue, "comments events labels repository")
	o["comments"] = len(s.threads[number])
	if s.pulls[number] != nil {
		o["pull_request"] = s.resource("diff html patch", Object{})
	}
	return o
}

func (s *Server) threadJSON(issue *Issue, addresses string) Object {
	o := s.resource(addresses, Object{
		"id": issue.Number, "number": issue.Number, "title": "Performance", "body": orNull(issue.Body), "user": s.userJSON(issue.Author),
		"state": map[bool]string{false: "open", true: "closed"}[issue.Closed], "html_url": s.threadURL(issue.Number),
		"labels": []Object{}, "locked": false, "author_association": "NONE", "created_at": longAgo, "updated_at": longAgo,
	})
	return fill(o, nil, "assignee milestone closed_at")
}

// commentJSON renders a comment as the API and events do.
func (s *Server) commentJSON(c Comment) Object {
	return s.resource("", Object{
		"id": c.ID, "body": c.Body, "user": s.userJSON(c.Author), "html_url": c.URL, "author_association": "NONE",
		"issue_url": fmt.Sprintf("%s/repos/%s/issues/%d", s.APIURL, s.Repository, c.Thread), "created_at": c.created, "updated_at": c.created,
	})
}

func (s *Server) addThreadRoutes() {
	const comment, thread = inRepo + "issues/comments/{comment_id}", inRepo + "issues/{issue_number}"
	s.addRoute("GET"+comment, "", s.onComment(func(_ *apiCall, c *Comment) apiReply { return success(s.commentJSON(*c)) }))
	s.addRoute("PATCH"+comment, "", s.onComment(s.editComment))
	s.addRoute("DELETE"+comment, "", s.onComment(func(_ *apiCall, c *Comment) apiReply {
		s.remove(c)
		return apiReply{Status: http.StatusNoContent}
	}))
	s.addRoute("GET"+comment+"/reactions", "", s.onComment(func(call *apiCall, c *Comment) apiReply { return paged(call, c.Reactions, s.reactionJSON) }))
	s.addRoute("POST"+comment+"/reactions", "", s.onComment(s.react))
	s.addRoute("GET"+thread, "", s.onThread(func(_ *apiCall, number int) apiReply { return success(s.issueJSON(number)) }))
	s.addRoute("GET"+thread+"/comments", "", s.onThread(func(call *apiCall, number int) apiReply { return paged(call, s.Comments(number), s.commentJSON) }))
	s.addRoute("POST"+thread+"/comments", "", s.onThread(s.createComment))
	s.addRoute("POST"+thread+"/labels", "", s.onThread(s.addLabels))
}

// mayUse must be called with s.mu held. Which permission counts depends on whether the thread is a pull request.
func (s *Server) mayUse(call *apiCall, thread int) bool {
	permission := "issues"
	if s.pulls[thread] != nil {
		permission = "pull-requests"
	}
	return call.Who.may(permission, call.Method != http.MethodGet)
}

func (s *Server) onThread(handle func(*apiCall, int) apiReply) func(*apiCall) apiReply {
	return func(call *apiCall) apiReply {
		number := int(call.Int("issue_number"))
		s.mu.Lock()
		exists, allowed := s.issues[number] != nil, s.mayUse(call, number)
		s.mu.Unlock()
		switch {
		case !exists:
			return notFound()
		case !allowed:
			return notAccessible()
		}
		return handle(call, number)
	}
}

// onComment runs handle with s.mu held.
func (s *Server) onComment(handle func(*apiCall, *Comment) apiReply) func(*apiCall) apiReply {
	return func(call *apiCall) apiReply {
		s.mu.Lock()
		defer s.mu.Unlock()
		c := s.comments[call.Int("comment_id")]
		switch {
		case c == nil:
			return notFound()
		case !s.mayUse(call, c.Thread):
			return notAccessible()
		}
		return handle(call, c)
	}
}

func commentBody(call *apiCall) (body string, ok bool) {
	var sent struct{ Body string }
	call.Decode(&sent)
	return sent.Body, strings.TrimSpace(sent.Body) != "" && utf8.RuneCountInString(sent.Body) <= 65536
}

func badBody() apiReply {
	return refusal(http.StatusUnprocessableEntity, "Body is blank or too long (maximum is 65536 characters)")
}

func (s *Server) createComment(call *apiCall, thread int) apiReply {
	body, ok := commentBody(call)
	if !ok {
		return badBody()
	}
	return apiReply{Status: http.StatusCreated, Body: s.commentJSON(s.AddComment(thread, call.Who.Login, body))}
}

func (s *Server) editComment(call *apiCall, c *Comment) apiReply {
	body, ok := commentBody(call)
	if !ok {
		return badBody()
	}
	c.Body = body
	c.Edits++
	return success(s.commentJSON(*c))
}

func (s *Server) react(call *apiCall, c *Comment) apiReply {
	var sent struct{ Content string }
	call.Decode(&sent)
	if !slices.Contains([]string{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}, sent.Content) {
		return refusal(http.StatusUnprocessableEntity, "Validation Failed")
	}
	reaction := Reaction{call.Who.Login, sent.Content}
	if slices.Contains(c.Reactions, reaction) {
		return success(s.reactionJSON(reaction))
	}
	c.Reactions = append(slices.Clip(c.Reactions), reaction) // copies that were handed out stay as they are
	return apiReply{Status: http.StatusCreated, Body: s.reactionJSON(reaction)}
}

func (s *Server) reactionJSON(r Reaction) Object {
	return Object{"id": idOf(r.Author + r.Content), "node_id": "node", "user": s.userJSON(r.Author), "content": r.Content, "created_at": longAgo}
}
