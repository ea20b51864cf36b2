package attributereport

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/attribute"
	"github.com/perfprune/perfprune/internal/report"
)

func TestManySuspectsAreGroupedByPullRequest(t *testing.T) {
	r := attributionOf("text", 12)
	for i := range r.Findings[0].Suspects {
		r.Findings[0].Suspects[i].PR = []int{7, 7, 9}[i%3]
	}
	for format, text := range map[string]string{
		"text": textOf(t, r, report.Style{}), "Markdown": Markdown(r, "https://github.com", 1<<20), "HTML": htmlOf(t, r),
	} {
		for _, want := range []string{"12 suspects in 2 groups by pull request", "8 commits", "4 commits"} {
			if !strings.Contains(text, want) {
				t.Errorf("the %s report lacks %q:\n%s", format, want, text)
			}
		}
	}
}

func TestTheReportSaysWhatAJumpWasTakenFor(t *testing.T) {
	r := attributionOf("text", 1)
	r.Dismissed = []attribute.Dismissal{{Shift: attribute.Shift{Metric: "parse"}, Cause: attribute.SharedSwitch}}
	r.Findings[0].Environment, r.Findings[0].Changes[0].Shared = nil, true
	text := strings.Join(strings.Fields(textOf(t, r, report.Style{})), " ")
	for _, want := range []string{`Machine jumps in "parse" are not attributed to a commit`, "It is attributed to the code"} {
		if !strings.Contains(text, want) {
			t.Errorf("the report lacks %q:\n%s", want, text)
		}
	}
}
