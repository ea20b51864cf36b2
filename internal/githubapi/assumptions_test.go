package githubapi_test

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/githubapi/remote"
	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/apitest"
	fake "github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

// target is a server, with a full clone of its repository as the oracle.
type target struct {
	config      githubapi.Config
	client      *githubapi.Client
	clone, head string
	actor       string // who started the workflow
	run         int64
	issue       int
}

// assumptions are what the client relies on, though GitHub does not document it.
var assumptions = []struct {
	claim string
	check func(*testing.T, target)
}{
	{"`object(expression:)` resolves a short hash, `~N` and `^{commit}`", checkExpressions},
	{"An ambiguous prefix resolves to nothing", checkAmbiguousPrefix},
	{"Trees and blobs match their hashes, and a missing file is not an error", checkContents},
	{"A query for 100 objects costs one point", checkCost},
	{"The log of a running job is answered with 404", checkRunningLog},
	{"A workflow's token can read a user's permission", checkPermission},
	{"`viewer` is the author of the token's comments and reactions, and a comment may have 65,536 bytes", checkComments},
}

const liveMarker = "<!-- perfprune:live-check -->\n"

// checkAssumptions tries each assumption on the server that a runner's variables name, and
// leaves the results in one comment.
func checkAssumptions(t *testing.T, getenv func(string) string) {
	config := githubapi.ConfigFromEnv(getenv)
	config.Notify = func(message string) { t.Log(message) }
	x := target{
		config: config, client: apitest.Must(githubapi.New(config, getenv("GITHUB_REPOSITORY")))(t),
		clone: getenv("GITHUB_WORKSPACE"), head: getenv("GITHUB_SHA"), actor: getenv("GITHUB_ACTOR"),
		run:   apitest.Must(strconv.ParseInt(getenv("GITHUB_RUN_ID"), 10, 64))(t),
		issue: apitest.Must(strconv.Atoi(strings.TrimPrefix(getenv("LIVE_ISSUE"), "#")))(t),
	}
	table := "| Assumption | Result |\n| --- | --- |\n"
	for _, a := range assumptions {
		skipped := false
		passed := t.Run(a.claim, func(t *testing.T) {
			defer func() { skipped = t.Skipped() }()
			a.check(t, x)
		})
		result := "holds"
		switch {
		case !passed:
			result = "**fails**; see the run's log"
		case skipped:
			result = "not tried; see the run's log"
		}
		table += fmt.Sprintf("| %s | %s |\n", a.claim, result)
	}
	apitest.Must(x.client.Upsert(t.Context(), x.issue, liveMarker, liveMarker+table))(t)
}

func (x target) git(t *testing.T, args ...string) string { return testkit.Git(t, x.clone, args...) }

// resolve asks for expressions directly, so that none of the client's fallbacks hides the answer.
func (x target) resolve(t *testing.T, expressions ...string) []string {
	type object struct{ Oid string }
	objects := apitest.Must(githubapi.AskEach[object](t.Context(), x.client, githubapi.Task{What: "resolve revisions"}, expressions,
		githubapi.NewBatch(len(expressions)), func(q *githubapi.Query, expression string) {
			q.AddOptional("object(expression: %s) { oid }", q.Text(expression))
		}))(t)
	hashes := make([]string, len(objects))
	for i, o := range objects {
		if o != nil {
			hashes[i] = o.Oid
		}
	}
	return hashes
}

func checkExpressions(t *testing.T, x target) {
	for _, expression := range []string{x.head[:10], x.head + "~2", x.head[:10] + "^{commit}"} {
		if got, want := x.resolve(t, expression)[0], x.git(t, "rev-parse", expression); got != want {
			t.Errorf("%s gives %q, and git says %s", expression, got, want)
		}
	}
	if x.resolve(t, "HEAD^{commit}")[0] == "" {
		t.Error("HEAD^{commit} gives nothing")
	}
}

func checkAmbiguousPrefix(t *testing.T, x target) {
	commits := slices.Sorted(strings.FieldsSeq(x.git(t, "rev-list", x.head)))
	longest := ""
	for i := 1; i < len(commits); i++ {
		for commits[i][:len(longest)+1] == commits[i-1][:len(longest)+1] {
			longest = commits[i][:len(longest)+1]
		}
	}
	if len(longest) < 4 {
		t.Skip("no two commits share four digits")
	}
	if x.resolve(t, x.git(t, "rev-parse", "--short=4", x.head))[0] == "" {
		t.Skip("the server does not resolve prefixes that are this short")
	}
	if got := x.resolve(t, longest, longest+"^{commit}"); got[0]+got[1] != "" {
		t.Errorf("%s fits several commits, and gives %q", longest, got)
	}
}

func checkContents(t *testing.T, x target) {
	source := remote.New(x.client)
	hash, _ := history.ParseHash(x.git(t, "rev-list", "-1", "--no-merges", x.head, "--", "."))
	var paths []string
	for _, change := range apitest.Must(source.Changes(t.Context(), apitest.Must(source.Commit(t.Context(), hash))(t)))(t) {
		paths = append(paths, change.Path+"\x00")
	}
	if want := x.git(t, "diff-tree", "-r", "-z", "--root", "--name-only", "--no-commit-id", hash.String()); strings.Join(paths, "") != want {
		t.Errorf("%s changes %q, and git says %q", hash, paths, want)
	}
	path, _, _ := strings.Cut(x.git(t, "grep", "-z", "-l", "-I", ".", hash.String()), "\x00")
	places := []history.FileRef{{Commit: hash, Path: strings.TrimPrefix(path, hash.String()+":")}, {Commit: hash, Path: "no/such/file"}}
	files := apitest.Must(source.Files(t.Context(), places))(t)
	if files[0].Hash.String() != x.git(t, "rev-parse", path) || files[1].Exists() {
		t.Fatalf("%v gives %v", places, files)
	}
	before := x.client.Usage().Requests
	apitest.Must(source.Blob(t.Context(), files[0].Hash))(t)
	if x.client.Usage().Requests != before+1 {
		t.Errorf("GraphQL did not send %s whole", path)
	}
}

// checkCost takes the cheapest of three tries, as other workflows may spend points meanwhile.
func checkCost(t *testing.T, x target) {
	var costs []int
	x.resolve(t, x.head)
	if x.client.Usage().GraphQL.Limit == 0 {
		t.Skip("the server states no rate limit")
	}
	for range 3 {
		before := x.client.Usage().GraphQL.Remaining
		x.resolve(t, slices.Repeat([]string{x.head}, 100)...)
		costs = append(costs, before-x.client.Usage().GraphQL.Remaining)
	}
	if !slices.Contains(costs, 1) {
		t.Errorf("the queries cost %v points", costs)
	}
}

func checkRunningLog(t *testing.T, x target) {
	_, err := weblink.Open(t.Context(), x.config, weblink.Link{Repository: x.client.Repository(), Kind: weblink.Run, ID: x.run})
	apitest.WantError(t, err, "only once its job has ended")
	if !usage.Is(err) {
		t.Error("that is not reported as a mistake")
	}
}

func checkPermission(t *testing.T, x target) {
	if !apitest.Must(x.client.CanWrite(t.Context(), x.actor))(t) {
		t.Errorf("%s started this workflow, but is said to have no write access", x.actor)
	}
}

func checkComments(t *testing.T, x target) {
	ctx := t.Context()
	// A client corrects its login when it writes, so the reads use one that has not.
	reader := apitest.Must(githubapi.New(x.config, x.client.Repository()))(t)
	body := liveMarker + strings.Repeat("x", githubapi.MaxCommentBytes-len(liveMarker))
	posted := apitest.Must(x.client.Upsert(ctx, x.issue, liveMarker, body))(t)
	if found := apitest.Must(reader.FindComment(ctx, x.issue, liveMarker))(t); found == nil || found.ID != posted.ID || found.Body != body {
		t.Errorf("comment %d is not found again, whole, as one of %s", posted.ID, apitest.Must(reader.Login(ctx))(t))
	}
	if err := x.client.React(ctx, posted.ID, "eyes"); err != nil {
		t.Fatal(err)
	}
	if own := apitest.Must(reader.OwnReactions(ctx, posted.ID))(t); !slices.Contains(own, "eyes") {
		t.Errorf("the token's own reactions are %q", own)
	}
}

// serveForAssumptions serves 600 commits, of which two share four digits, with issue 1 and a
// run 1 that is under way.
func serveForAssumptions(t *testing.T) (*apitest.Fixture, *testkit.Repo) {
	repo := testkit.NewRepo(t)
	var script strings.Builder
	for i := range 600 {
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter Dev <dev@example.com> %d +0000\ndata 4\nEdit\nM 644 inline src/file\ndata <<END\n%[1]d\nEND\n", 1_750_000_000+i)
	}
	importer := testkit.GitCommand(repo.Dir, "fast-import", "--quiet")
	importer.Stdin = strings.NewReader(script.String())
	if out, err := importer.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	f := apitest.Serve(t, repo, fake.Options{})
	f.SetRateLimit(1000, time.Hour)
	f.AddIssue(fake.Issue{Number: 1})
	f.AddRun(fake.Run{ID: 1, Running: true})
	return f, repo
}

func wantAllHold(f *apitest.Fixture) {
	f.T.Helper()
	if comments := f.Comments(1); len(comments) != 1 || comments[0].Edits != 1 || strings.Count(comments[0].Body, "| holds |") != len(assumptions) {
		f.T.Errorf("want one comment, edited once, in which all assumptions hold; got %.2000v", comments)
	}
}

func TestTheFakeMeetsTheAssumptions(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many requests or commits")
	}
	f, repo := serveForAssumptions(t)
	env := map[string]string{
		"GITHUB_WORKSPACE": repo.Dir, "GITHUB_SHA": repo.Git("rev-parse", "main"), "GITHUB_ACTOR": fake.Maintainer, "GITHUB_RUN_ID": "1", "LIVE_ISSUE": "1",
	}
	checkAssumptions(t, func(name string) string { return cmp.Or(env[name], f.Getenv(name)) })
	wantAllHold(f)
}
