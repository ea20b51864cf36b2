package pathspec

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/perfprune/perfprune/internal/testkit"
)

var rounds = flag.Int("rounds", 300, "random lists of pathspecs to compare with git")

var files = strings.Fields(`
	a.c b.c B.C ab ]a -a !a a* a? a\b é.c 1 _
	a/b.c a/a/a.c a/a/b/c a/b/a a/b/b.c a/B/ab a/[b]/c a/-
	b/a.c b/b/b/b b/a/B.c A/a.c A/b/c [a]/b ?b/a c.c/a`)

var (
	magics = strings.Fields(`:! :^ :/ :!/ :: :(glob) :(glob) :(glob) :(icase) :(literal) :(top) :(exclude)
		:(glob,icase) :(exclude,glob) :(icase,exclude) :(literal,icase) :(,)`)
	pieces = strings.Fields(`a b c A B .c / / / * * * ** **/ /** ? ./ ../ . - é \* \a \A \/ \\ [ ]
		[ab] [!a] [^b] [a-c] [A-B] [c-a] []] []-a] [a-] [/] [B] [\]] [+--] [a-b-c] [[:upper:]] [[:punct:][:digit:]] [[:a] [![:alpha:]]`)
)

// randomSpec spoils a real path with random pieces, so that it has a fair chance to match.
func randomSpec(random *rand.Rand) string {
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	spec := pick(files)
	for range random.IntN(4) {
		from := random.IntN(len(spec) + 1)
		to := from + random.IntN(len(spec)-from+1)
		spec = spec[:from] + pick(pieces) + spec[to:]
	}
	if random.IntN(3) > 0 {
		spec = pick(magics) + spec
	}
	return spec
}

func TestAgreesWithGit(t *testing.T) {
	repo := testkit.NewRepo(t)
	var writes []testkit.Option
	for _, file := range files {
		writes = append(writes, testkit.Write(file, ""))
	}
	repo.Commit("Add files", writes...)
	repo.Git("config", "core.bare", "false")
	repo.Git("read-tree", "HEAD")

	random, partial := rand.New(rand.NewPCG(1, 2)), 0
	for range *rounds {
		specs := make([]string, 1+random.IntN(3))
		for i := range specs {
			specs[i] = randomSpec(random)
		}
		set, err := Parse(specs)
		if err != nil {
			continue
		}
		out := repo.Git(append([]string{"--work-tree=.", "--git-dir=.", "diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", "HEAD", "--"}, specs...)...)
		selected := strings.Split(out, "\x00")
		for _, file := range files {
			mayBeSubmodule := slices.ContainsFunc(set.include, func(p pattern) bool { return strings.EqualFold(p.text, file+"/") })
			if want := slices.Contains(selected, file); set.Match(file) != want && !mayBeSubmodule {
				t.Errorf("%q: git says %v for %q", specs, want, file)
			}
		}
		if out != "" && len(selected) <= len(files) {
			partial++
		}
	}
	if partial < *rounds/4 {
		t.Errorf("only %d of %d rounds selected some files and not others", partial, *rounds)
	}
}
