package weblink

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/githubapi"
	"github.com/perfprune/perfprune/internal/usage"
)

func TestParseLink(t *testing.T) {
	for path, want := range map[string]Link{
		"actions/runs/17867234001?pr=3":        {Kind: Run, ID: 17867234001},
		"actions/runs/5/attempts/2/":           {Kind: Run, ID: 5, Attempt: 2},
		"actions/runs/5/job/6#step:7:12":       {Kind: Job, ID: 6},
		"runs/6?check_suite_focus=true":        {Kind: Job, ID: 6},
		"pull/3/checks?check_run_id=6":         {Kind: Job, ID: 6},
		"issues/3#issue-99":                    {Kind: Thread, Thread: 3},
		"pull/3/files":                         {Kind: Thread, Thread: 3},
		"issues/3#issuecomment-3313000000":     {Kind: Comment, Thread: 3, ID: 3313000000},
		"pull/3#pullrequestreview-8":           {Kind: Review, Thread: 3, ID: 8},
		"pull/3#discussion_r9":                 {Kind: ReviewComment, Thread: 3, ID: 9},
		"issues/3#issuecomment-":               {},
		"issues/0":                             {},
		"actions/runs/99999999999999999999999": {},
		"blob/main/log.txt":                    {},
		"":                                     {},
	} {
		if want.Kind != 0 {
			want.Repository = "octo/perf"
		}
		got, err := Parse(githubapi.Config{}, "https://github.com/octo/perf/"+path)
		if got != want || usage.Is(err) != (want.Kind == 0) {
			t.Errorf("%s gives %+v, %v; want %+v", path, got, err, want)
		}
	}
}

func TestParseLinkTakesOnlyTheConfiguredServer(t *testing.T) {
	config := githubapi.Config{ServerURL: "https://git.example.com"}
	for _, address := range []string{
		"https://github.com/o/r/issues/1?token=secret", "https://git.example.com:secret@example.org/o/r/issues/1",
		"https://git.example.com:8443/o/r/issues/1", "https://git.example.com/../r/issues/1", "file:///o/r/issues/1",
	} {
		if _, err := Parse(config, address); !usage.Is(err) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
