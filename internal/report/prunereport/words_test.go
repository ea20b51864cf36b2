package prunereport

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/prune"
)

// A reason without a meaning would be counted in a report's headline, but its commits would not be shown.
func TestEveryReasonIsExplained(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	explained := map[prune.Reason]bool{}
	for _, m := range reasonDescriptions {
		explained[m.reason] = true
	}
	declared := regexp.MustCompile(`Reason = "(.+)"`).FindAllStringSubmatch(read("../../prune/result.go"), -1)
	if len(declared) != len(reasonDescriptions) {
		t.Errorf("%d reasons are declared, and %d have a meaning", len(declared), len(reasonDescriptions))
	}
	manual := read("../../../docs/verdicts.md")
	for _, match := range declared {
		reason := match[1]
		if !explained[prune.Reason(reason)] {
			t.Errorf("%s is missing from meanings", reason)
		}
		if !strings.Contains(manual, "| `"+reason+"` |") {
			t.Errorf("%s has no row in docs/verdicts.md", reason)
		}
	}
}
