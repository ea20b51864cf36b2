package githubapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
)

// Login returns the user name under which the token's comments appear. It asks GitHub once, and caches
// the answer.
func (c *Client) Login(ctx context.Context) (string, error) {
	if login := c.login.Load(); login != nil {
		return *login, nil
	}
	t := Task{"find out who the token belongs to", "metadata: read"}
	// Only GraphQL answers for an App's token or a workflow's.
	var data struct{ Viewer struct{ Login string } }
	err := c.graphQL(ctx, t, "query { viewer { login } }", map[string]any{}, nil, &data)
	login := data.Viewer.Login
	if errors.Is(err, errNotGraphQL) || errors.Is(err, ErrForbidden) || err == nil && login == "" {
		login, err = c.loginByREST(ctx, t)
	}
	if err != nil {
		return "", err
	}
	c.login.Store(&login)
	return login, nil
}

// learnLogin caches the author of a comment or reaction that the client has just created as the
// token's login, replacing what Login found or guessed.
func (c *Client) learnLogin(author *github.User) {
	if login := author.GetLogin(); login != "" {
		c.login.Store(&login)
	}
}

// loginByREST asks the REST API for the token's user. If that is refused, it guesses
// "github-actions[bot]", unless the token is known to be an App's. The first comment or reaction
// corrects a wrong guess.
func (c *Client) loginByREST(ctx context.Context, t Task) (string, error) {
	user, _, err := c.rest.Users.Get(ctx, "")
	_, ofApp := c.config.Token.(transport.NewTokenSource)
	if HasStatus(err, http.StatusForbidden) && !ofApp {
		return "github-actions[bot]", nil
	}
	return user.GetLogin(), c.Explain(t, err)
}

// CanWrite reports whether a user may push to the repository. With an error the answer is no.
func (c *Client) CanWrite(ctx context.Context, login string) (bool, error) {
	level, _, err := c.rest.Repositories.GetPermissionLevel(ctx, c.owner, c.name, url.PathEscape(login))
	if HasStatus(err, http.StatusNotFound) {
		return false, nil
	}
	if err != nil {
		return false, c.Explain(Task{fmt.Sprintf("check what %q may do in %s", login, c.Repository()), "metadata: read"}, err)
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", nil
}

// React puts a reaction, such as "eyes" or "rocket", on a comment. Adding the same one again has no
// effect. The error wraps ErrNoComment if the comment has been deleted.
func (c *Client) React(ctx context.Context, comment int64, reaction string) error {
	created, _, err := c.rest.Reactions.CreateIssueCommentReaction(ctx, c.owner, c.name, comment, reaction)
	c.learnLogin(created.GetUser())
	return c.explainOnComment(Task{fmt.Sprintf("react to comment %d in %s", comment, c.Repository()), ThreadPermission("write")}, err)
}

// OwnReactions returns the reactions that the token's owner has put on a comment.
func (c *Client) OwnReactions(ctx context.Context, comment int64) ([]string, error) {
	login, err := c.Login(ctx)
	if err != nil {
		return nil, err
	}
	all, err := everyPage(func(page github.ListOptions) ([]*github.Reaction, *github.Response, error) {
		return c.rest.Reactions.ListIssueCommentReactions(ctx, c.owner, c.name, comment, &page)
	})
	var own []string
	for _, reaction := range all {
		if strings.EqualFold(reaction.GetUser().GetLogin(), login) {
			own = append(own, reaction.GetContent())
		}
	}
	return own, c.explainOnComment(Task{fmt.Sprintf("read the reactions to comment %d in %s", comment, c.Repository()), ThreadPermission("read")}, err)
}

// ErrNoComment is wrapped by React and OwnReactions when the comment has been deleted.
var ErrNoComment = errors.New("the comment is gone")

func (c *Client) explainOnComment(t Task, err error) error {
	if HasStatus(err, http.StatusNotFound) {
		err = ErrNoComment
	}
	return c.Explain(t, err)
}
