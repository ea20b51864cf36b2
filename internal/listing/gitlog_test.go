package listing

import (
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

func TestGitLogFormatsAgreeWithGit(t *testing.T) {
	const lookalikes = "\n9e8d7c6 Not an entry (#1)\ncommit 9e8d7c6\n* 9e8d7c7 nor this\n> quoted\n- Or this (#2)\n"
	repo := testkit.NewRepo(t)
	root := repo.Commit("Start the engine", testkit.Write("notes.txt", lookalikes))
	repo.Commit("parser: read “quotes” faster (#12)\n\n"+lookalikes, testkit.Write("notes.txt", "\n\n- Or this (9e8d7c8)\n"+lookalikes+"a\rb\n"))
	repo.Tag("v1.0.0")
	repo.Branch("topic", root)
	repo.Switch("topic")
	repo.Commit("Tune the cache, which has a subject long enough for an email to fold it in two", testkit.Write("src/cache.c", lookalikes))
	repo.Switch("main")
	repo.Merge("topic", "Merge pull request #13 from dev/topic")
	repo.Commit(`Revert "Inline it (#9)" (#14)`, testkit.Remove("notes.txt"))
	want := strings.Split(strings.TrimSpace(repo.Git("log", "--topo-order", "--format=%H %s")), "\n")

	for _, options := range []string{
		"--oneline;--decorate;--decorate-refs-exclude=refs/heads/topic;--color", "--oneline;--graph;--stat", "--oneline;-p", "--oneline;--graph;-p",
		"--oneline;--parents;--name-only",
		"--format=medium;--name-status", "--graph;--decorate;--color;--stat;-p", "--format=fuller;--numstat", "--format=raw",
		"--format=reference", "--format=email;-p;--stat", "--format=short;--parents",
		"--format=%ad %h %s", "--format=%cI %H %s", "--format=%h %ci %s", "--format=%ct %H %s", "--format=%h: %s",
		"--format=%h|%an|%ad|%s", "--format=%h%x09%ad%x09%s", "--format=- %s (%h)", "--format=* %h - %s (%cr) <%an>",
	} {
		l := mustRead(t, repo.Git(append([]string{"log", "--topo-order"}, strings.Split(options, ";")...)...))
		if len(l.Entries) != len(want) || !l.Printed.IsZero() {
			t.Errorf("%s: got, printed %v:\n%s", options, l.Printed, describe(l))
			continue
		}
		for i, e := range l.Entries {
			if hash, subject, _ := strings.Cut(want[i], " "); e.Hash == "" || !strings.HasPrefix(hash, e.Hash) || e.Subject != subject {
				t.Errorf("%s: got %+v, want %s", options, e, want[i])
			}
		}
	}
}
