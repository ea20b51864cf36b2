package action

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

func TestOutputs(t *testing.T) {
	p := newProject(t)
	o := p.run(p.onMain("schedule", nil), with{"listing": p.write("log", p.listing()), "budget": "1", "format": "source", "output": "clean"})
	o.wantQueue(p.recent[0])
	o.wantOutputs(with{"kept": "1", "dropped": "2", "deferred": "2", "matrix": fmt.Sprintf(`{"include":[{"sha":"%s","pr":4,"base":"%s"}]}`, p.recent[0], p.recent[1])})
	var report struct{ Counts struct{ Listed int } }
	if err := json.Unmarshal([]byte(readFile(t, o.outputs["report"])), &report); err != nil || report.Counts.Listed != 5 {
		t.Errorf("the report lists %d commits, want 5: %v", report.Counts.Listed, err)
	}
	if clean := readFile(t, "clean"); strings.Count(clean, "\n") != 3 || !strings.HasPrefix(p.listing(), clean) {
		t.Errorf("the output file is:\n%s", clean)
	}
	wantText(t, o.log, "Kept: 1", "Deferred: 2", "main ("+p.recent[0].Short())
}

func TestEmptyQueueIsStillAMatrix(t *testing.T) {
	p := newProject(t)
	o := p.run(p.onMain("schedule", nil), with{"baseline": "none", "max-age": "1h"})
	o.wantStatus(0)
	o.wantOutputs(with{"matrix": `{"include":[]}`, "queued": "0", "kept": "0", "baseline": ""})
}

func TestLongQueueFitsTheMatrix(t *testing.T) {
	p := newProject(t)
	for range 255 {
		p.repo.Commit("More", testkit.Empty())
	}
	o := p.run(p.onMain("schedule", nil), with{"repo": p.repo.Dir, "baseline": "v1.0.0"})
	o.wantOutputs(with{"queued": "258"})
	if jobs, lines := strings.Count(o.outputs["matrix"], `"sha"`), strings.Count(o.queue, "\n"); jobs != 256 || lines != 258 {
		t.Errorf("%d jobs and %d lines, want 256 and 258", jobs, lines)
	}
	wantText(t, o.summary, "at most 256 jobs")
}

func TestTwoUsesInAJobKeepTheirFiles(t *testing.T) {
	p, temp := newProject(t), t.TempDir()
	first := p.run(p.onMain("schedule", nil), with{"RUNNER_TEMP": temp})
	second := p.run(p.onMain("schedule", nil), with{"RUNNER_TEMP": temp, "budget": "1"})
	if readFile(t, first.outputs["listing"]) != first.queue || first.queue == second.queue || first.outputs["report"] == second.outputs["report"] {
		t.Errorf("the second use replaced the first one's files: %v and %v", first.outputs, second.outputs)
	}
}

func TestSecondRunUpdatesTheComment(t *testing.T) {
	p := newProject(t)
	e := p.onPull("pull_request", ownPR)
	p.run(e, nil)
	p.wantComment(p.run(e, with{"skip": "#3\r\n\r\n #4 "}), ownPR)
	wantText(t, p.github.Comments(ownPR)[0].Body, "2 dropped: skipped")
	if p.run(e, with{"comment-key": "gpu"}); len(p.github.Comments(ownPR)) != 2 {
		t.Error("another key has no comment of its own")
	}
}

func TestReadOnlyTokenIsAWarning(t *testing.T) {
	p := newProject(t)
	o := p.run(p.onPull("pull_request", forkPR), with{"token": fakegithub.ReadOnlyToken, "GH_TOKEN": fakegithub.Token})
	o.wantStatus(0)
	o.wantOutputs(with{"queued": "4"})
	p.wantComment(o, 0)
	wantText(t, o.log, "::warning", "pull-requests: write")
	wantText(t, o.summary, "[!WARNING]", "pull-requests: write", "### perfprune")
}

func TestFailedCommentFailsTheStepAfterAllElse(t *testing.T) {
	p := newProject(t)
	p.github.Inject(fakegithub.Fault{Route: "POST */comments", Status: http.StatusUnprocessableEntity})
	o := p.run(p.onMain("schedule", nil), with{"comment": "7"})
	o.wantStatus(3)
	o.wantQueue(p.recent...)
	wantText(t, o.summary, "perfprune failed: cannot comment", "### perfprune")
}

func TestGateTripsAfterAllIsWritten(t *testing.T) {
	p := newProject(t)
	o := p.run(p.onMain("schedule", nil), with{"listing": p.write("log", p.listing()+unknownEntry), "strict": "true", "write": "true", "comment": "7"})
	o.wantStatus(1)
	o.wantQueue(p.recent...)
	p.wantComment(o, issue)
	wantText(t, o.log, "::warning title=perfprune::kept but not queued", "::error title=perfprune::--strict: 1 unknown commit")
	if lines := strings.Count(readFile(t, "log"), "\n"); lines != 4 {
		t.Errorf("the listing has %d lines, want 4", lines)
	}
}

func TestAttribute(t *testing.T) {
	p := newProject(t)
	e := p.push("main", p.recent[0])
	p.run(e, nil)
	o := p.run(e, with{"command": "attribute", "results": p.results(), "fail-on-regression": "true", "budget": "2", "format": "html", "output": "perf.html"})
	o.wantStatus(1)
	o.wantOutputs(with{"regressions": "1", "queued": "2", "kept": "", "baseline": p.old[0].String()})
	wantText(t, o.queue, p.recent[1].String(), p.recent[2].String())
	wantText(t, o.log, "Put", "::error title=perfprune::--fail-on-regression")
	wantText(t, readFile(t, "perf.html"), "<svg")
	if comments := p.github.Comments(landedPR); len(comments) != 2 || comments[1].URL != o.outputs["comment-url"] {
		t.Errorf("each command must have a comment of its own: %+v", comments)
	}
}

func TestShallowCheckoutWithoutTheAPIGivesNoShortQueue(t *testing.T) {
	p := newProject(t)
	e := p.onMain("schedule", nil)
	p.checkOut(e, false)
	o := p.run(e, with{"source": "git", "baseline": "none"})
	o.wantStatus(3)
	o.wantOutputs(with{"matrix": "", "listing": ""})
	wantText(t, o.summary, "shallow clone")
}

func TestUnwritableOutputsFailTheStep(t *testing.T) {
	p := newProject(t)
	p.run(p.onMain("schedule", nil), with{"RUNNER_TEMP": os.DevNull}).wantStatus(3)
}

// workflowCommand finds what the runner obeys, and takes a command's message for what it is.
var workflowCommand = regexp.MustCompile(`(?m)(?:^|\r)[\s\pZ]*::([\w-]*)|##\[(\w*)`)

func TestNoTextActsAsACommand(t *testing.T) {
	p := newProject(t)
	var log strings.Builder
	for _, subject := range []string{"::add-mask::x", "a ##[error]b", "a\r::stop-commands::x", "\u00a0::debug::x", "%0A::debug::x", strings.Repeat("w ", 30) + "::debug::x"} {
		fmt.Fprintf(&log, "%s %s\n", p.repo.Commit(subject), strings.ReplaceAll(subject, "\r", " "))
	}
	log.WriteString("0123456789abcdef0123456789abcdef01234567 ##[group]::debug::x\n")
	for _, inputs := range []with{
		{"listing": p.write("log", log.String()), "verbose": "true", "repo": p.repo.Dir},
		{"listing": "absent\r::debug::##[debug]"},
		{"listing": p.write("prose", "::debug::x\n##[debug]\n")},
	} {
		o := p.run(p.onMain("schedule", nil), inputs)
		wantText(t, o.log, "title=perfprune")
		for _, m := range workflowCommand.FindAllStringSubmatch(o.log+o.queue, -1) {
			if m[1] != "warning" && m[1] != "error" {
				t.Errorf("%q is a command in:\n%s%s", m[0], o.log, o.queue)
			}
		}
	}
}

func TestTheMatrixComparesAPullRequestWithItsMergeBase(t *testing.T) {
	p := newProject(t)
	r := p.repo
	r.Branch("long", p.old[0])
	r.Commit("Begin")
	r.Branch("then", p.recent[1])
	r.Switch("long")
	r.Merge("then", "Merge branch 'main' into long")
	head := r.Commit("Finish")
	p.github.AddPull(fakegithub.Pull{Number: 30, Branch: "long", Head: head})
	r.SetRef("refs/pull/30/head", head)
	e := p.onPull("pull_request", 30)
	r.Branch("scratch", p.recent[0])
	e.sha = r.Merge("long", fmt.Sprintf("Merge %s into %s", head, p.recent[0]))
	wantText(t, p.run(e, nil).outputs["matrix"], fmt.Sprintf(`{"sha":"%s","pr":30,"base":"%s"}`, head, p.recent[1]))
}
