package githubapi_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

const marker = "<!-- perfprune:a -->"

func wantComments(f *apitest.Fixture, thread int, want ...string) {
	f.T.Helper()
	var got []string
	for _, c := range f.Comments(thread) {
		got = append(got, c.Body)
	}
	if !slices.Equal(got, want) {
		f.T.Errorf("comments %q, want %q", got, want)
	}
}

func TestUpsertKeepsOneCommentForEachMarker(t *testing.T) {
	f := apitest.ServeSmall(t)
	const other = "<!-- perfprune:b -->"
	first := apitest.Must(f.Client().Upsert(t.Context(), 2, marker, marker+"one"))(t)
	apitest.Must(f.Client().Upsert(t.Context(), 2, other, other))(t)
	for _, body := range []string{"two\nlines", "two\nlines", "two\r\nlines\n"} {
		got := apitest.Must(f.Client().Upsert(t.Context(), 2, marker, marker+body))(t)
		if want := (githubapi.Comment{ID: first.ID, URL: f.Comments(2)[0].URL, Body: marker + "two\nlines"}); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	wantComments(f, 2, marker+"two\nlines", other)
	f.WantRequests("PATCH *", 1)
}

func TestFindCommentNeedsAuthorAndMarkerOnAnyPage(t *testing.T) {
	f := apitest.ServeSmall(t)
	for range 110 {
		f.AddComment(1, "github-actions", marker+"pasted")
		f.AddComment(1, fake.ActionsBot, "> "+marker+"quoted")
	}
	if got := apitest.Must(f.Client().FindComment(t.Context(), 1, marker))(t); got != nil {
		t.Fatalf("found %v", got)
	}
	own := f.AddComment(1, fake.ActionsBot, marker+"own")
	if got := apitest.Must(f.Client().FindComment(t.Context(), 1, marker))(t); got == nil || got.ID != own.ID {
		t.Errorf("found %v", got)
	}
}

func TestLogin(t *testing.T) {
	for token, want := range map[string]string{fake.Token: fake.ActionsBot, fake.UserToken: fake.Maintainer} {
		f := apitest.ServeSmall(t)
		f.UseToken(token)
		byGraphQL := apitest.Must(f.Client().Login(t.Context()))(t)
		f.Inject(fake.Fault{Route: "POST /graphql", Status: http.StatusForbidden})
		if byREST := apitest.Must(f.Client().Login(t.Context()))(t); byGraphQL != want || byREST != want {
			t.Errorf("%s is %q and %q", token, byGraphQL, byREST)
		}
		f.Config.Login = "app[bot]"
		if got := apitest.Must(f.Client().Login(t.Context()))(t); got != "app[bot]" {
			t.Errorf("a given login became %q", got)
		}
		f.WantRequests("", 3)
	}
}

func TestARetryNeverPostsTwice(t *testing.T) {
	for _, fault := range []fake.Fault{{After: true}, {After: true, Status: 502}, {After: true, Failure: fake.Drop}, {Failure: fake.CutOff}} {
		f := apitest.ServeSmall(t)
		fault.Route, fault.Times = "POST */comments", 1
		f.Inject(fault)
		apitest.Must(f.Client().Upsert(t.Context(), 1, marker, marker))(t)
		wantComments(f, 1, marker)
		f.WantRequests("POST */comments", 1)
	}
}

func TestUpsertGivesUp(t *testing.T) {
	f := apitest.ServeSmall(t)
	f.Inject(fake.Fault{Route: "POST */comments"})
	_, err := f.Client().Upsert(t.Context(), 1, marker, marker)
	apitest.WantError(t, err, "cannot comment on octo/perf#1", "6 tries")
	f.WantRequests("POST */comments", 6)
}

func TestUpsertPostsAgainIfItsCommentIsDeletedMeanwhile(t *testing.T) {
	repo := testkit.NewRepo(t)
	var f *apitest.Fixture
	var old fake.Comment
	f = apitest.Serve(t, repo, fake.Options{OnRequest: func(r fake.Request) {
		if strings.HasSuffix(r.Route, "/comments") {
			f.DeleteComment(old.ID)
		}
	}})
	f.AddIssue(fake.Issue{Number: 1})
	old = f.AddComment(1, fake.ActionsBot, marker+"old")
	apitest.Must(f.Client().Upsert(t.Context(), 1, marker, marker+"new"))(t)
	wantComments(f, 1, marker+"new")
}

func TestOfDoublesTheOldestStays(t *testing.T) {
	f := apitest.ServeSmall(t)
	oldest := f.AddComment(1, fake.ActionsBot, marker+"old")
	f.AddComment(1, fake.ActionsBot, marker+"new")
	f.AddComment(1, "someone", marker+"pasted")
	if got := apitest.Must(f.Client().Upsert(t.Context(), 1, marker, marker+"new"))(t); got.ID != oldest.ID {
		t.Errorf("kept %v", got)
	}
	wantComments(f, 1, marker+"new", marker+"pasted")
}

func TestRacesWithFaultsLeaveOneComment(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	const threads, racers = 20, 5
	f := apitest.ServeSmall(t)
	f.Inject(fake.Fault{Rate: 0.03})
	f.Inject(fake.Fault{Rate: 0.03, After: true, Failure: fake.Drop})
	client := f.Client()
	var running sync.WaitGroup
	for thread := range threads {
		f.AddIssue(fake.Issue{Number: 10 + thread})
		for racer := range racers {
			running.Go(func() {
				if _, err := client.Upsert(t.Context(), 10+thread, marker, fmt.Sprint(marker, racer)); err != nil {
					t.Error(err)
				}
			})
		}
	}
	running.Wait()
	for thread := range threads {
		if got := f.Comments(10 + thread); len(got) != 1 {
			t.Errorf("thread %d has %v", thread, got)
		}
	}
}

func TestUpsertRefuses(t *testing.T) {
	f := apitest.ServeSmall(t)
	for _, test := range []struct {
		token      string
		thread     int
		body, want string
		is         error
	}{
		{fake.ReadOnlyToken, 2, marker, "pull-requests: write", githubapi.ErrForbidden},
		{"", 2, marker, "GH_TOKEN", githubapi.ErrNoToken},
		{fake.Token, 99, marker, "octo/perf#99", nil},
		{fake.Token, 2, " " + marker, "marker", nil},
		{fake.Token, 2, marker + strings.Repeat("é", githubapi.MaxCommentBytes/2), "65536", nil},
	} {
		f.UseToken(test.token)
		_, err := f.Client().Upsert(t.Context(), test.thread, marker, test.body)
		if apitest.WantError(t, err, test.want); test.is != nil && !errors.Is(err, test.is) {
			t.Errorf("%v does not wrap %v", err, test.is)
		}
	}
	wantComments(f, 2)
}

func TestReactions(t *testing.T) {
	f := apitest.ServeSmall(t)
	comment := f.AddComment(1, fake.Maintainer, "/perfprune")
	bot := f.Client()
	f.UseToken(fake.UserToken)
	err := errors.Join(bot.React(t.Context(), comment.ID, "eyes"), bot.React(t.Context(), comment.ID, "eyes"), f.Client().React(t.Context(), comment.ID, "rocket"))
	if got := apitest.Must(bot.OwnReactions(t.Context(), comment.ID))(t); err != nil || !slices.Equal(got, []string{"eyes"}) {
		t.Errorf("%q, %v", got, err)
	}
	f.DeleteComment(comment.ID)
	if err := bot.React(t.Context(), comment.ID, "rocket"); !errors.Is(err, githubapi.ErrNoComment) {
		t.Error(err)
	}
}

func TestCanWrite(t *testing.T) {
	f := apitest.ServeSmall(t)
	for role, want := range map[string]bool{"admin": true, "maintain": true, "write": true, "triage": false, "read": false, "none": false} {
		f.SetRole("someone", role)
		if got := apitest.Must(f.Client().CanWrite(t.Context(), "someone"))(t); got != want {
			t.Errorf("%s: %v", role, got)
		}
	}
	f.Inject(fake.Fault{})
	if got, err := f.Client().CanWrite(t.Context(), fake.Maintainer); got || err == nil {
		t.Errorf("a failed check gives %v, %v", got, err)
	}
}

func TestPullForHead(t *testing.T) {
	f := apitest.ServeSmall(t)
	a, b, c := history.Hash{1}, history.Hash{2}, history.Hash{3}
	for _, pull := range []fake.Pull{
		{Number: 10, Head: a, Fork: "fork/perf"}, {Number: 11, Head: a, Fork: "other/perf"}, {Number: 12, Head: a, Fork: "fork/perf", Landed: c},
		{Number: 13, Head: b, Fork: "fork/perf", Landed: c}, {Number: 14, Head: c, Fork: "fork/perf", Closed: true},
	} {
		f.AddPull(pull)
	}
	for head, want := range map[githubapi.Head]int{
		{Repository: "fork/perf", Branch: "topic", Commit: a}:    10,
		{Repository: "other/perf", Commit: a}:                    11,
		{Repository: "fork/perf", Branch: "topic", Commit: b}:    13,
		{Repository: "fork/perf", Branch: "topic", Commit: c}:    0,
		{Repository: "fork/another", Branch: "topic", Commit: a}: 0,
	} {
		if got := apitest.Must(f.Client().PullForHead(t.Context(), head))(t); got != want {
			t.Errorf("%v: #%d, want #%d", head, got, want)
		}
	}
}
