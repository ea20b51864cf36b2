package bot

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/perfprune/perfprune/internal/githubapi/weblink"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
	"github.com/perfprune/perfprune/internal/usage"
)

// Reports like this one are on people's threads. The file must never change.
func storedV1(t testing.TB) string {
	content, err := os.ReadFile("testdata/report-v1.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestStoredVersion1Opens(t *testing.T) {
	for name, lineEnd := range map[string]string{"as posted": "\n", "edited in a browser": "\r\n"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.AddComment(plainIssue, fakegithub.Maintainer, p.lines(3)+fenced(p.lines(5, 1)))
			p.AddComment(plainIssue, fakegithub.ActionsBot, strings.ReplaceAll(storedV1(t), "\n", lineEnd))
			p.now = p.now.AddDate(1, 0, 0)
			wantText(t, p.say(plainIssue, "/perfprune why #5", Done), "`#5`: **keep** (recent)", "**Cutoff:** 2025-06-29")
			p.say(plainIssue, "/perfprune", Done)
			wantText(t, p.own(plainIssue)[0].Body, ofTwoLines, "Made from")
		})
	}
}

func TestVersion1IsWrittenAsStored(t *testing.T) {
	line, err := state{
		Options: set{"max-age": {"14d"}, "now": {"2025-07-13T14:00:00Z"}, "path": {"src", ":!a-->b"}},
		Listing: location{"issues/21#issuecomment-3000000001", true},
	}.encode()
	if err != nil || !strings.HasPrefix(storedV1(t), marker+line) {
		t.Errorf("got %s, %v", line, err)
	}
}

func TestPointersKeepTheirLink(t *testing.T) {
	for _, link := range []weblink.Link{
		{Kind: weblink.Run, ID: 5}, {Kind: weblink.Run, ID: 5, Attempt: 2}, {Kind: weblink.Job, ID: 6},
		{Kind: weblink.Thread, Thread: 7}, {Kind: weblink.Comment, Thread: 7, ID: 8},
		{Kind: weblink.Review, Thread: 7, ID: 8}, {Kind: weblink.ReviewComment, Thread: 7, ID: 8},
	} {
		p := locationOf(link)
		if link.Repository = p.link().Repository; p.link() != link || p.check() != nil {
			t.Errorf("%+v is stored as %q, which is %+v", link, p.Path, p.link())
		}
	}
}

var damagedStates = []string{
	``, `null`, `{}`, `{"version":0}`, `{"version":"1"}`, `{"version":1} {}`, `{"version":1,"token":"x"}`,
	`{"version":1,"options":{"repo":["/"]}}`, `{"version":1,"options":{"budget":["-1"]}}`, `{"version":1,"options":{"path":"src"}}`,
	`{"version":1,"listing":{"path":"https://example.com/a/b/issues/1"}}`, `{"version":1,"listing":{"path":"issues/1?x"}}`,
	`{"version":1,"listing":{"path":"runs/1","fenced":true}}`, `{"version":1,"listing":{"fenced":true}}`,
	`{"version":1,"listing":{"path":"commits","fenced":true}}`,
	`{"version":1,"options":{"path":["` + strings.Repeat("a", maxStateBytes) + `"]}}`,
}

func TestDamagedStateIsRefused(t *testing.T) {
	for _, encoded := range damagedStates {
		if s, err := decodeState(stateOpen + encoded + stateClose); s != nil || !usage.Is(err) || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%.80s gave %v, %v", encoded, s, err)
		}
	}
}

func FuzzState(f *testing.F) {
	f.Add(strings.TrimPrefix(storedV1(f), marker))
	for _, encoded := range damagedStates {
		f.Add(stateOpen + encoded + stateClose)
	}
	f.Fuzz(func(t *testing.T, report string) {
		switch s, err := decodeState(report); {
		case err != nil && !usage.Is(err):
			t.Fatal(err)
		case s != nil && strings.Contains(s.Listing.Path, ".."):
			t.Fatalf("%q may leave the repository", s.Listing.Path)
		case s != nil:
			checkRoundTrip(t, *s)
		}
	})
}

func checkRoundTrip(t *testing.T, s state) {
	line, err := s.encode()
	if usage.Is(err) {
		return // too long
	}
	if strings.Count(line, ">") != 1 || strings.Count(line, "<") != 1 || strings.Index(line, "\n") != len(line)-1 ||
		len(line) > len(stateOpen+stateClose)+maxStateBytes+1 {
		t.Fatalf("%q is not one HTML comment of bounded size", line)
	}
	again, err := decodeState(line + "The report")
	if diff := cmp.Diff(&s, again, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatalf("%s: %v (-written +read)\n%s", line, err, diff)
	}
}
