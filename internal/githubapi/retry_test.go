package githubapi_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

// reads has one request of each protocol.
var reads = map[string]func(context.Context, *githubapi.Client) error{
	"REST": func(ctx context.Context, c *githubapi.Client) error {
		_, err := c.ThreadText(ctx, 1)
		return err
	},
	"GraphQL": func(ctx context.Context, c *githubapi.Client) error {
		_, err := remote.New(c).PullRequest(ctx, 2)
		return err
	},
}

func TestAFailureIsRetriedAfterTheWaitAskedFor(t *testing.T) {
	const s = time.Second
	for name, test := range map[string]struct {
		fault       fake.Fault
		least, most time.Duration
	}{
		"500":                    {fake.Fault{}, s / 2, s},
		"504":                    {fake.Fault{Status: 504}, s / 2, s},
		"503 with Retry-After":   {fake.Fault{Status: 503, Wait: 20 * s}, 20 * s, 20 * s},
		"a dropped connection":   {fake.Fault{Failure: fake.Drop}, s / 2, s},
		"half a reply":           {fake.Fault{Failure: fake.CutOff}, s / 2, s},
		"the hourly limit":       {fake.Fault{Failure: fake.PrimaryLimit, Wait: 90 * s}, 60 * s, 91 * s},
		"a secondary 403":        {fake.Fault{Failure: fake.SecondaryLimit, Wait: 7 * s}, 7 * s, 7 * s},
		"a secondary 429":        {fake.Fault{Failure: fake.SecondaryLimit, Status: 429, Wait: 7 * s}, 7 * s, 7 * s},
		"a limit with no header": {fake.Fault{Failure: fake.SecondaryLimit}, 60 * s, 60 * s},
	} {
		for protocol, read := range reads {
			t.Run(name+" in "+protocol, func(t *testing.T) {
				f := apitest.ServeSmall(t)
				test.fault.Times = 1
				f.Inject(test.fault)
				if err := read(t.Context(), f.Client()); err != nil {
					t.Fatal(err)
				}
				if len(f.Waits) != 1 || f.Waits[0] < test.least || f.Waits[0] > test.most || len(f.Notices) != 1 {
					t.Errorf("waits %v, notices %q", f.Waits, f.Notices)
				}
			})
		}
	}
}

func TestAQueryThatFailsWithStatus200IsRetried(t *testing.T) {
	for name, test := range map[string]struct {
		fault fake.Fault
		least time.Duration
	}{
		"an empty body":                 {fake.Fault{Failure: fake.EmptyBody}, time.Second / 2},
		"null data":                     {fake.Fault{Failure: fake.NullData}, time.Second / 2},
		"timedout":                      {fake.Fault{Failure: fake.TimedOut}, time.Second / 2},
		"a limit with no type":          {fake.Fault{Failure: fake.UntypedLimit}, time.Minute},
		"the same with a time to retry": {fake.Fault{Failure: fake.UntypedLimit, Wait: 9 * time.Second}, 9 * time.Second},
	} {
		f := apitest.ServeSmall(t)
		test.fault.Times = 1
		f.Inject(test.fault)
		err := reads["GraphQL"](t.Context(), f.Client())
		if err != nil || len(f.Waits) != 1 || f.Waits[0] < test.least || f.Waits[0] > 2*test.least {
			t.Errorf("%s: %v after waits of %v", name, err, f.Waits)
		}
	}
}

func TestRetriesAreBounded(t *testing.T) {
	for want, test := range map[string]struct {
		fault    fake.Fault
		requests int
	}{
		"502 Bad Gateway; gave up after 6 tries":  {fake.Fault{Status: 502}, 6},
		"could not finish a query in time; gave":  {fake.Fault{Failure: fake.QueryTimeout}, 6},
		"rate limit is reached; try again in 40m": {fake.Fault{Failure: fake.PrimaryLimit, Wait: 40*time.Minute + 30*time.Second}, 1},
		"rate limit is reached; try again in 4m":  {fake.Fault{Failure: fake.SecondaryLimit}, 3},
		"asks for a wait of 1h":                   {fake.Fault{Status: 503, Wait: time.Hour}, 1},
		"GitHub answered 422":                     {fake.Fault{Status: 422}, 1},
	} {
		f := apitest.ServeSmall(t)
		f.Inject(test.fault)
		err := reads["GraphQL"](t.Context(), f.Client())
		if apitest.WantError(t, err, "cannot read the pull requests of octo/perf", want); usage.Is(err) {
			t.Errorf("%v is blamed on the user", err)
		}
		f.WantRequests("", test.requests)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.Config.Timeout = 20 * time.Millisecond
	f.Inject(fake.Fault{Failure: fake.Hang})
	apitest.WantError(t, reads["REST"](t.Context(), f.Client()), "did not answer in time", "6 tries")
}

func TestASpentLimitIsWaitedFor(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.SetRateLimit(1, time.Minute)
	f.Config.Sleep = func(context.Context, time.Duration) error {
		f.SetRateLimit(1, time.Minute)
		return nil
	}
	client := f.Client()
	for range 3 {
		apitest.Must(client.ThreadText(t.Context(), 1))(t)
	}
	f.WantRequests("", 5)
}

func TestCancellingEndsAWait(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.Inject(fake.Fault{Failure: fake.SecondaryLimit})
	ctx, cancel := context.WithCancel(t.Context())
	f.Config.Sleep, f.Config.Notify = nil, func(string) { cancel() }
	if err := reads["REST"](ctx, f.Client()); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestMistakesNameTheWayOut(t *testing.T) {
	repo := testkit.NewRepo(t)
	repo.Commit("Start")
	f := apitest.Serve(t, repo, fake.Options{Private: true})
	for _, test := range []struct{ token, repository, want string }{
		{"old-secret", "octo/perf", "rejected the token"},
		{"secret\nsecret", "octo/perf", "a line break"},
		{fake.Token, "octo/pref", "check the spelling"},
		{"", "octo/perf", "set GH_TOKEN"},
	} {
		f.UseToken(test.token)
		for protocol, read := range reads {
			err := read(t.Context(), apitest.Must(githubapi.New(f.Config, test.repository))(t))
			if apitest.WantError(t, err, test.repository, test.want); !usage.Is(err) || strings.Contains(err.Error(), "secret") {
				t.Errorf("%s: %v", protocol, err)
			}
		}
	}
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.AddToken(fake.Token, fake.Identity{Login: fake.ActionsBot, Lacks: []string{"contents", "actions", "pull-requests", "issues"}})
	client, ctx := f.Client(), t.Context()
	second := func(_ any, err error) error { return err }
	for _, test := range []struct {
		err  error
		want string
	}{
		{second(remote.New(client).Lookup(ctx, "HEAD")), "contents: read"},
		{second(client.ReadFile(ctx, "x")), "contents: read"},
		{second(remote.New(client).PullRequest(ctx, 2)), "pull-requests: read"},
		{second(client.SuccessfulRuns(ctx, "perf.yml")), "actions: read"},
		{second(weblink.Open(ctx, f.Config, weblink.Link{Repository: f.Repository, Kind: weblink.Job, ID: 1})), "actions: read"},
		{second(client.ThreadText(ctx, 1)), "issues: read"},
		{second(client.Upsert(ctx, 2, marker, marker)), "pull-requests: write"},
	} {
		if apitest.WantError(t, test.err, test.want); !errors.Is(test.err, githubapi.ErrForbidden) {
			t.Errorf("%v does not wrap ErrForbidden", test.err)
		}
	}
}

func TestTheAPIMayNotRedirectElsewhere(t *testing.T) {
	f := apitest.ServeSmall(t)
	redirector := httptest.NewServer(http.RedirectHandler(f.APIURL+"/repos/octo/perf/issues/1", http.StatusMovedPermanently))
	defer redirector.Close()
	f.Config.APIURL, f.Config.GraphQLURL = redirector.URL, ""
	apitest.WantError(t, reads["REST"](t.Context(), f.Client()), "not the configured API")
	_, err := weblink.Open(t.Context(), f.Config, weblink.Link{Repository: f.Repository, Kind: weblink.Run, ID: 1})
	apitest.WantError(t, err, "not the configured API")
	f.WantRequests("", 0)
}

func TestAPartialAnswerIsNeverTakenForAbsence(t *testing.T) {
	f := apitest.ServeSmall(t)
	for reply, want := range map[string]string{
		`<html>Sign in</html>`:         "check GITHUB_GRAPHQL_URL",
		`{"data": {"repository": {}}}`: "incomplete",
		`{"data": {"repository": {"f0": null}}, "errors": [{"type": "ODD", "message": "a\n::b", "path": ["repository", "f0"]}]}`: "answered: a ::b",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(reply)) }))
		f.Config.GraphQLURL = server.URL + "/graphql"
		apitest.WantError(t, reads["GraphQL"](t.Context(), f.Client()), want)
		server.Close()
	}
}
