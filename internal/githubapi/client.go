// Package githubapi talks to GitHub: it reads history, logs and workflow runs, and keeps one
// comment up to date. Requests are batched, paged to the end, and retried within bounds.
package githubapi

import (
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/google/go-github/v66/github"

	"github.com/perfprune/perfprune/internal/usage"
)

// pageSize is the most that GitHub puts on a page.
const pageSize = 100

// Client works on one repository. It is safe for concurrent use.
type Client struct {
	config      Config
	owner, name string
	rest        *github.Client
	login       atomic.Pointer[string]
}

// New returns a client for "owner/name". It makes no request.
func New(c Config, repository string) (*Client, error) {
	if !isRepository(repository) {
		return nil, c.notARepository(repository)
	}
	web, err := c.httpClient()
	if err != nil {
		return nil, err
	}
	client := &Client{config: c.complete(), rest: github.NewClient(web)}
	client.owner, client.name, _ = strings.Cut(repository, "/")
	client.rest.UserAgent = "perfprune"
	if client.rest.BaseURL, err = url.Parse(client.config.APIURL + "/"); err != nil {
		return nil, err
	}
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

// httpClient returns the client under Client: it retries, and sends the token to the API only.
func (c Config) httpClient() (*http.Client, error) {
	if c.ServerURL != "" {
		if _, err := parseAddress("GITHUB_SERVER_URL", c.ServerURL); err != nil {
			return nil, err
		}
	}
	c = c.complete()
	api, err := parseAddress("GITHUB_API_URL", c.APIURL)
	if err != nil {
		return nil, err
	}
	graphQL, err := parseAddress("GITHUB_GRAPHQL_URL", c.GraphQLURL)
	if err != nil {
		return nil, err
	}
	return &http.Client{Transport: &transport{config: c, api: api, graphQL: graphQL}}, nil
}

// Repository returns "owner/name".
func (c *Client) Repository() string { return c.owner + "/" + c.name }

// everyPage reads a REST list to its end.
func everyPage[T any](list func(github.ListOptions) ([]T, *github.Response, error)) ([]T, error) {
	var all []T
	for page := 1; ; {
		items, resp, err := list(github.ListOptions{Page: page, PerPage: pageSize})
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
