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

// IssueJSON renders an issue or a pull request that was added, as the API and events do.
func (s *Server) IssueJSON(number int) Object {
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
		"id": issue.Number, "number": issue.Number, "title": "Performance", "body": orNull(issue.Body), "user": s.UserJSON(issue.Author),
		"state": map[bool]string{false: "open", true: "closed"}[issue.Closed], "html_url": s.threadURL(issue.Number),
		"labels": []Object{}, "locked": false, "author_association": "NONE", "created_at": longAgo, "updated_at": longAgo,
	})
	return fill(o, nil, "assignee milestone closed_at")
}

// CommentJSON renders a comment as the API and events do.
func (s *Server) CommentJSON(c Comment) Object {
	return s.resource("", Object{
		"id": c.ID, "body": c.Body, "user": s.UserJSON(c.Author), "html_url": c.URL, "author_association": "NONE",
		"issue_url": fmt.Sprintf("%s/repos/%s/issues/%d", s.APIURL, s.Repository, c.Thread), "created_at": c.created, "updated_at": c.created,
	})
}

func (s *Server) addThreadRoutes() {
	const comment, thread = inRepo + "issues/comments/{comment_id}", inRepo + "issues/{issue_number}"
	s.Handle("GET"+comment, "", s.onComment(func(_ *Call, c *Comment) Reply { return OK(s.CommentJSON(*c)) }))
	s.Handle("PATCH"+comment, "", s.onComment(s.editComment))
	s.Handle("DELETE"+comment, "", s.onComment(func(_ *Call, c *Comment) Reply {
		s.remove(c)
		return Reply{Status: http.StatusNoContent}
	}))
	s.Handle("GET"+comment+"/reactions", "", s.onComment(func(call *Call, c *Comment) Reply { return paged(call, c.Reactions, s.reactionJSON) }))
	s.Handle("POST"+comment+"/reactions", "", s.onComment(s.react))
	s.Handle("GET"+thread, "", s.onThread(func(_ *Call, number int) Reply { return OK(s.IssueJSON(number)) }))
	s.Handle("GET"+thread+"/comments", "", s.onThread(func(call *Call, number int) Reply { return paged(call, s.Comments(number), s.CommentJSON) }))
	s.Handle("POST"+thread+"/comments", "", s.onThread(s.createComment))
}

// mayUse needs s.mu. Which permission counts depends on whether the thread is a pull request.
func (s *Server) mayUse(call *Call, thread int) bool {
	permission := "issues"
	if s.pulls[thread] != nil {
		permission = "pull-requests"
	}
	return call.Who.may(permission, call.Method != http.MethodGet)
}

func (s *Server) onThread(handle func(*Call, int) Reply) func(*Call) Reply {
	return func(call *Call) Reply {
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
func (s *Server) onComment(handle func(*Call, *Comment) Reply) func(*Call) Reply {
	return func(call *Call) Reply {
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

func commentBody(call *Call) (body string, ok bool) {
	var sent struct{ Body string }
	call.Decode(&sent)
	return sent.Body, strings.TrimSpace(sent.Body) != "" && utf8.RuneCountInString(sent.Body) <= 65536
}

func badBody() Reply {
	return Refuse(http.StatusUnprocessableEntity, "Body is blank or too long (maximum is 65536 characters)")
}

func (s *Server) createComment(call *Call, thread int) Reply {
	body, ok := commentBody(call)
	if !ok {
		return badBody()
	}
	return Reply{Status: http.StatusCreated, Body: s.CommentJSON(s.AddComment(thread, call.Who.Login, body))}
}

func (s *Server) editComment(call *Call, c *Comment) Reply {
	body, ok := commentBody(call)
	if !ok {
		return badBody()
	}
	c.Body = body
	c.Edits++
	return OK(s.CommentJSON(*c))
}

func (s *Server) react(call *Call, c *Comment) Reply {
	var sent struct{ Content string }
	call.Decode(&sent)
	if !slices.Contains([]string{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}, sent.Content) {
		return Refuse(http.StatusUnprocessableEntity, "Validation Failed")
	}
	reaction := Reaction{call.Who.Login, sent.Content}
	if slices.Contains(c.Reactions, reaction) {
		return OK(s.reactionJSON(reaction))
	}
	c.Reactions = append(slices.Clip(c.Reactions), reaction) // copies that were handed out stay as they are
	return Reply{Status: http.StatusCreated, Body: s.reactionJSON(reaction)}
}

func (s *Server) reactionJSON(r Reaction) Object {
	return Object{"id": idOf(r.Author + r.Content), "node_id": "node", "user": s.UserJSON(r.Author), "content": r.Content, "created_at": longAgo}
}
