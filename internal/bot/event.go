package bot

import (
	"encoding/json"
	"strings"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/usage"
)

// Event is a new comment by a person.
type Event struct {
	Repository   string // "owner/name"
	RepositoryID int64
	Thread       int
	IsPull       bool
	Comment      int64
	Author, Body string
	Installation int64 // of the App that received the event, or zero
}

// ParseEvent reads the payload of an issue_comment event. It returns nil for one that cannot
// hold a command: an edit, a deletion, a bot's comment, or one that never names the bot.
func ParseEvent(payload []byte) (*Event, error) {
	var p struct {
		Action  string
		Comment struct {
			ID   int64
			Body string
			User struct{ Login, Type string }
		}
		Issue struct {
			Number int
			Pull   *struct{} `json:"pull_request"`
		}
		Repository struct {
			ID   int64
			Name string `json:"full_name"`
		}
		Installation struct{ ID int64 }
	}
	if err := json.Unmarshal(payload, &p); err != nil {
		return nil, usage.Errorf("the event is not an issue_comment payload: %v", err)
	}
	c := p.Comment
	switch {
	case p.Action != "created" || c.User.Type == "Bot" || !mayCommand(c.User.Login, c.Body):
		return nil, nil
	case c.ID <= 0 || c.User.Login == "" || p.Issue.Number <= 0 || p.Repository.Name == "":
		return nil, usage.Errorf("the event lacks one of comment.id, comment.user.login, issue.number and repository.full_name")
	}
	return &Event{
		Repository: p.Repository.Name, RepositoryID: p.Repository.ID, Thread: p.Issue.Number, IsPull: p.Issue.Pull != nil,
		Comment: c.ID, Author: c.User.Login, Body: c.Body, Installation: p.Installation.ID,
	}, nil
}

// mayCommand cheaply rules out most comments, without parsing their Markdown.
func mayCommand(author, body string) bool {
	return !strings.HasSuffix(author, "[bot]") && !strings.HasPrefix(body, githubapi.MarkerPrefix) && strings.Contains(strings.ToLower(body), trigger)
}
