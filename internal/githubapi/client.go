// Package githubapi is the client for one repository on GitHub: its comments, labels, people,
// pull requests, files and workflow runs. Requests are batched, paged to the end, and retried
// within bounds, and every error names its cause and the way out.
//
// It imports transport, the HTTP layer below it. The packages remote (history), weblink
// (listings by URL) and ghapp (signing in as an App) are built on it.
package githubapi

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/reponame"
	"github.com/perfprune/perfprune/internal/usage"
)

// PageSize is the most that GitHub puts on a page.
const PageSize = 100

// Client works on one repository. It is safe for concurrent use.
type Client struct {
	config      Config
	owner, name string
	transport   *transport.Transport
	rest        *github.Client
	login       atomic.Pointer[string]
}

// New returns a client for "owner/name". It makes no request.
func New(c Config, repository string) (*Client, error) {
	if !reponame.Valid(repository) {
		return nil, c.notARepository(repository)
	}
	t, err := c.newTransport()
	if err != nil {
		return nil, err
	}
	c = c.withDefaults()
	rest := github.NewClient(&http.Client{Transport: t})
	rest.UserAgent = "perfprune"
	rest.BaseURL, err = url.Parse(c.APIURL + "/")
	if err != nil {
		return nil, err
	}
	owner, name, _ := strings.Cut(repository, "/")
	client := &Client{config: c, owner: owner, name: name, transport: t, rest: rest}
	if c.Login != "" {
		client.login.Store(&c.Login)
	}
	return client, nil
}

func (c Config) notARepository(value string) error {
	if name := c.RepositoryOfRemote(value); name != "" {
		return usage.Errorf("a GitHub repository is named OWNER/NAME, not by its address: use %s", name)
	}
	return usage.Errorf("%q is not a GitHub repository; write it as OWNER/NAME, such as golang/go", value)
}

// newTransport checks the configured addresses, and returns a transport for them.
func (c Config) newTransport() (*transport.Transport, error) {
	if c.ServerURL != "" {
		if _, err := parseAddress("GITHUB_SERVER_URL", c.ServerURL); err != nil {
			return nil, err
		}
	}
	c = c.withDefaults()
	api, err := parseAddress("GITHUB_API_URL", c.APIURL)
	if err != nil {
		return nil, err
	}
	graphQL, err := parseAddress("GITHUB_GRAPHQL_URL", c.GraphQLURL)
	if err != nil {
		return nil, err
	}
	return transport.New(c.TransportOptions(), api, graphQL), nil
}

// Repository returns "owner/name".
func (c *Client) Repository() string { return c.owner + "/" + c.name }

// REST returns the go-github client, and the repository as its methods take it. It is for the
// packages that are built on this one, which pass its errors to Explain.
func (c *Client) REST() (rest *github.Client, owner, name string) { return c.rest, c.owner, c.name }

// Usage returns how many requests the client has made, and what is left of the token's limits.
func (c *Client) Usage() transport.Usage { return c.transport.Usage() }

// Notify passes a progress message, such as one about a wait or a fallback, to Config.Notify.
func (c *Client) Notify(message string) { c.config.Notify(message) }

// everyPage reads a REST list to its end.
func everyPage[T any](list func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, resp, err := list(github.ListOptions{Page: page, PerPage: PageSize})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		if resp.NextPage <= page {
			return all, nil
		}
		page = resp.NextPage
	}
}
