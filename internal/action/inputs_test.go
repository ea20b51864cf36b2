package action

import (
	"io"
	"testing"

	"github.com/perfprune/perfprune/internal/usage"
)

func TestWrongInputsAreExplained(t *testing.T) {
	p := newProject(t)
	for why, inputs := range map[string]with{
		"use prune, attribute, run or comment": {"command": "inspect"},
		"give a number above zero":             {"max-age": "soon"},
		"baseline takes one value":             {"baseline": "v1\nv2"},
		"listing takes one path or URL":        {"listing": "abc1234 One\ndef5678 Two"},
		"results is an input of attribute":     {"results": "results"},
		"strict is an input of prune":          {"command": "attribute", "strict": "true"},
		"no results were named":                {"command": "attribute"},
		"use true or false":                    {"strict": "yes"},
		"give a number, as in":                 {"comment": "no"},
		"did you mean":                         {"baseline": "v1.0.1"},
		"does not exist; check the path, or":   {"config": "absent.yml"},
	} {
		o := p.run(p.onMain("schedule", nil), inputs)
		o.wantStatus(2)
		wantText(t, o.log, "::error title=perfprune::", why)
		wantText(t, o.summary, "[!CAUTION]", why)
	}
}

func TestHarmlessInputs(t *testing.T) {
	p := newProject(t)
	o := p.run(p.onPull("pull_request", ownPR), with{"command": "Prune\n", "comment": "true", "fail-on-regression": "false", "format": "json"})
	o.wantStatus(0)
	p.wantComment(o, ownPR)
	wantText(t, o.log, "`format: json` has no effect without `output`")
}

func TestOutsideARunner(t *testing.T) {
	if err := Run(t.Context(), func(string) string { return "" }, nil, io.Discard); !usage.Is(err) {
		t.Errorf("got %v, want a usage error", err)
	}
}
