package githubapi

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/usage"
)

func TestAnyURLGivesTheOthers(t *testing.T) {
	for _, want := range [][3]string{
		{"https://github.com", "https://api.github.com", "https://api.github.com/graphql"},
		{"https://acme.ghe.com", "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
		{"https://git.example.com:8443", "https://git.example.com:8443/api/v3", "https://git.example.com:8443/api/graphql"},
		{"https://api.example.com", "https://api.example.com/api/v3", "https://api.example.com/api/graphql"},
	} {
		for _, given := range []Config{{ServerURL: want[0] + "/"}, {APIURL: want[1] + "/"}, {GraphQLURL: want[2]}} {
			if c := given.withDefaults(); [3]string{c.ServerURL, c.APIURL, c.GraphQLURL} != want {
				t.Errorf("%+v gives %+v", given, c)
			}
		}
	}
	if got := (Config{}).Server(); got != "https://github.com" {
		t.Errorf("the default is %s", got)
	}
}

func TestTokenFromEnv(t *testing.T) {
	env := map[string]string{"GH_TOKEN": " \n"}
	config := func() Config { return ConfigFromEnv(func(name string) string { return env[name] }) }
	if config().Token != nil {
		t.Error("a blank token counts")
	}
	for _, name := range []string{"GITHUB_TOKEN", "GH_TOKEN"} {
		env[name] = name + "\n"
		if token, _ := config().Token.Token(); token.AccessToken != name {
			t.Errorf("got %q, want %s", token.AccessToken, name)
		}
	}
}

func TestNewRefusesBadNamesAndAddresses(t *testing.T) {
	for _, test := range []struct {
		config           Config
		repository, want string
	}{
		{Config{}, "perf", "OWNER/NAME"},
		{Config{}, "octo/..", "OWNER/NAME"},
		{Config{}, "octo/perf?x", "OWNER/NAME"},
		{Config{}, "https://github.com/octo/perf.git", "use octo/perf"},
		{Config{ServerURL: "git.example.com"}, "octo/perf", "GITHUB_SERVER_URL"},
		{Config{APIURL: "https://me:secret@git.example.com/api/v3"}, "octo/perf", "GITHUB_API_URL"},
	} {
		_, err := New(test.config, test.repository)
		if !usage.Is(err) || !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestRepositoryOfRemote(t *testing.T) {
	for remote, want := range map[string]string{
		"https://github.com/octo/perf":                    "octo/perf",
		"https://x-access-token:t@GitHub.com/octo/p.git/": "octo/p",
		"https://github.com:443/octo/perf.js.git":         "octo/perf.js",
		"git@github.com:octo/perf.git":                    "octo/perf",
		"github.com:/octo/perf":                           "octo/perf",
		"ssh://git@ssh.github.com:443/octo/perf.git":      "octo/perf",
		"git://github.com/octo/perf.git":                  "octo/perf",
		"https://github.com.example.com/octo/perf":        "",
		"https://github.com@example.com/octo/perf":        "",
		"https://github.com:8443/octo/perf":               "",
		"https://github.com/octo/perf/tree/main":          "",
		"git@gitlab.com:octo/perf.git":                    "",
		"github.com/octo/perf":                            "",
		"/srv/git/perf":                                   "",
		"":                                                "",
	} {
		if got := (Config{}).RepositoryOfRemote(remote); got != want {
			t.Errorf("%q gives %q, want %q", remote, got, want)
		}
	}
}
