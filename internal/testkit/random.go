package testkit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
)

// Tangle is a random history with merges, wrong clocks, reverts, repeated changes and
// branches that were never merged. Each change flips one line of a few shared files.
type Tangle struct {
	*Repo
	Rand    *rand.Rand
	Commits []history.Hash // of all branches, in the order in which they were made

	branches []string
}

const tangleFiles, tangleLines = 2, 3

// NewTangle builds a history of that many commits. A seed always gives the same one.
func NewTangle(t testing.TB, seed uint64, commits int) *Tangle {
	t.Helper()
	g := &Tangle{Repo: NewRepo(t), Rand: rand.New(rand.NewPCG(seed, 0)), branches: []string{"main"}}
	var files []Option
	for file := range tangleFiles {
		var content strings.Builder
		for line := range tangleLines {
			fmt.Fprintf(&content, "func f%d() {\n\tvalue := 0\n\tuse(value)\n}\n\n", line)
		}
		files = append(files, Write(tanglePath(file), content.String()))
	}
	g.Commits = append(g.Commits, g.Commit("Start", files...))
	for len(g.Commits) < commits {
		g.Commits = append(g.Commits, g.step())
	}
	g.Switch("main")
	return g
}

// Any returns a random commit.
func (g *Tangle) Any() history.Hash { return g.Commits[g.Rand.IntN(len(g.Commits))] }

func (g *Tangle) step() history.Hash {
	branch := g.branches[max(0, g.Rand.IntN(len(g.branches)+2)-2)] // main gets most
	other := g.branches[g.Rand.IntN(len(g.branches))]
	message := fmt.Sprintf("Step %d (#%[1]d)", len(g.Commits))
	date := Dated(g.Clock)
	if g.Rand.IntN(5) == 0 {
		date = Dated(g.Clock.Add(time.Duration(g.Rand.IntN(2000)-1000) * time.Hour))
	}
	g.Switch(branch)
	switch roll := g.Rand.IntN(10); {
	case roll < 2 && g.tips[other] != g.Tip():
		return g.Merge(other, message, date)
	case roll == 2:
		g.branches = append(g.branches, fmt.Sprint("branch", len(g.branches)))
		g.Branch(g.branches[len(g.branches)-1], g.Any())
	}
	return g.Commit(message, date, g.flipLine())
}

// flipLine toggles one of only six lines, so commits often repeat or undo each other.
func (g *Tangle) flipLine() Option {
	path, line := tanglePath(g.Rand.IntN(tangleFiles)), 5*g.Rand.IntN(tangleLines)+1
	lines := slices.Collect(strings.Lines(g.trees[g.Tip()][path].content))
	lines[line] = strings.NewReplacer("0", "1", "1", "0").Replace(lines[line])
	return Write(path, strings.Join(lines, ""))
}

func tanglePath(file int) string { return fmt.Sprintf("dir%d/code.go", file) }
