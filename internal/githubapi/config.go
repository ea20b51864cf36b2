package githubapi

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/perfprune/perfprune/internal/githubapi/transport"
	"github.com/perfprune/perfprune/internal/reponame"
	"github.com/perfprune/perfprune/internal/usage"
)

// Config says which server to ask, and as whom.
type Config struct {
	// Empty URLs are derived from the others. All empty means github.com.
	APIURL, GraphQLURL, ServerURL string
	// Token is nil for anonymous use.
	Token oauth2.TokenSource
	// Login is who the token is, such as an App's "slug[bot]". If empty, the server is asked.
	Login string
	// Notify, if set, is told of waits and retries. It may be called concurrently.
	Notify func(message string)
	// Sleep, if set, replaces the wait before a retry.
	Sleep func(ctx context.Context, d time.Duration) error
	// Timeout limits one request, or a silence in a download. Zero means a minute.
	Timeout time.Duration
}

// ConfigFromEnv reads the variables that gh and the Actions runner use.
func ConfigFromEnv(getenv func(string) string) Config {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	c := Config{APIURL: get("GITHUB_API_URL"), GraphQLURL: get("GITHUB_GRAPHQL_URL"), ServerURL: get("GITHUB_SERVER_URL")}
	if token := cmp.Or(get("GH_TOKEN"), get("GITHUB_TOKEN")); token != "" {
		c.Token = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})
	}
	return c
}

// Server returns the web address, with no final slash.
func (c Config) Server() string { return c.withDefaults().ServerURL }

// TransportOptions returns the part of c that the HTTP layer needs.
func (c Config) TransportOptions() transport.Options {
	c = c.withDefaults()
	return transport.Options{Token: c.Token, Notify: c.Notify, Sleep: c.Sleep, Timeout: c.Timeout, ServerURL: c.ServerURL}
}

// withDefaults fills in each empty field that has a default.
func (c Config) withDefaults() Config {
	for _, address := range []*string{&c.APIURL, &c.GraphQLURL, &c.ServerURL} {
		*address = strings.TrimRight(*address, "/")
	}
	c.APIURL = cmp.Or(c.APIURL, apiOfGraphQL(c.GraphQLURL), apiOfServer(cmp.Or(c.ServerURL, "https://github.com")))
	c.ServerURL = cmp.Or(c.ServerURL, serverOfAPI(c.APIURL))
	c.GraphQLURL = cmp.Or(c.GraphQLURL, strings.TrimSuffix(c.APIURL, "/v3")+"/graphql")
	c.Timeout = cmp.Or(c.Timeout, time.Minute)
	if c.Notify == nil {
		c.Notify = func(string) {}
	}
	if c.Sleep == nil {
		c.Sleep = transport.Sleep
	}
	return c
}

func apiOfGraphQL(graphQL string) string {
	root := strings.TrimSuffix(graphQL, "/graphql")
	if strings.HasSuffix(root, "/api") {
		return root + "/v3"
	}
	return root
}

// apiOfServer derives the API's address. GitHub's own hosts have it on a subdomain, and
// Enterprise Server has it under a path.
func apiOfServer(server string) string {
	scheme, host, _ := strings.Cut(strings.ToLower(server), "://")
	if host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return scheme + "://api." + host
	}
	return server + "/api/v3"
}

func serverOfAPI(api string) string {
	if server, enterprise := strings.CutSuffix(api, "/api/v3"); enterprise {
		return server
	}
	return strings.Replace(api, "://api.", "://", 1)
}

// parseAddress checks a configured URL. The message leaves it out, as it may hold a password.
func parseAddress(variable, address string) (*url.URL, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, usage.Errorf("%s must be a plain http or https URL, such as https://github.example.com", variable)
	}
	return u, nil
}

// RepositoryOfRemote returns "owner/name" if a git remote, in https, ssh or scp form, is on
// the configured server, and otherwise "".
func (c Config) RepositoryOfRemote(remoteURL string) string {
	if host, path, scp := strings.Cut(remoteURL, ":"); scp && !strings.HasPrefix(path, "//") {
		remoteURL = "ssh://" + host + "/" + path
	}
	remote, err := url.Parse(remoteURL)
	if err != nil {
		return ""
	}
	path, ok := c.PathOnServer(remote)
	name := strings.TrimSuffix(path, ".git")
	if !ok || !reponame.Valid(name) {
		return ""
	}
	return name
}

// PathOnServer returns u's path below the configured server, without slashes around it.
func (c Config) PathOnServer(u *url.URL) (path string, ok bool) {
	server, err := url.Parse(c.Server())
	if err != nil {
		return "", false
	}
	host, wanted := strings.ToLower(u.Hostname()), strings.ToLower(server.Hostname())
	if host != wanted && host != "www."+wanted && host != "ssh."+wanted {
		return "", false
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return strings.Trim(u.Path, "/"), u.Scheme != "file"
	}
	path, ok = strings.CutPrefix(u.Path, server.Path+"/")
	return strings.Trim(path, "/"), ok && transport.SamePort(u, server)
}
