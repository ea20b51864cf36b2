package prune_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/perfprune/perfprune/internal/history"
	"github.com/perfprune/perfprune/internal/pathspec"
	"github.com/perfprune/perfprune/internal/prune"
	"github.com/perfprune/perfprune/internal/testkit"
	"github.com/perfprune/perfprune/internal/testkit/fakegithub"
)

// oracle is git's account of a random history.
type oracle struct {
	*testkit.Tangle
	baseline   history.Hash
	inBaseline map[history.Hash]bool
	landings   map[history.Hash]history.Hash
	cutoff     time.Time
}

func TestNoCommitIsWronglyDropped(t *testing.T) {
	seen := map[prune.Reason]int{}
	for seed := range uint64(seeds(24)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := testkit.NewTangle(t, seed, 36)
			o := oracle{Tangle: r, baseline: r.Any(), landings: r.Landings(r.Tip())}
			o.inBaseline = r.Ancestors(o.baseline)
			s := &scene{Repo: r.Repo}
			if seed%3 == 0 {
				o.cutoff = testkit.Epoch.Add(12 * time.Hour)
				s.options.Paths, _ = pathspec.Parse([]string{"dir0"})
			}
			s.options.Window.Baseline, s.options.Window.Cutoff = o.baseline.String(), o.cutoff
			s.expect("", r.Commits...)
			sources := []history.Source{localSource(t, r.Dir)}
			switch seed % 4 {
			case 0:
				sources = append(sources, remoteSource(t, fakegithub.New(t, r.Dir, fakegithub.Options{Repository: repository})))
			case 1:
				clone := r.Clone("--bare", "--depth=4", "--no-single-branch")
				r.SetRef("refs/heads/base", o.baseline)
				testkit.Git(t, clone, "fetch", "--quiet", "--depth=2", "origin", "base")
				sources = append(sources, localSource(t, clone))
			}
			for _, source := range sources {
				result, err := s.prune(t, source)
				if err != nil {
					t.Fatal(err)
				}
				for _, c := range result.Commits {
					seen[c.Reason]++
					if !o.allows(c, source.Shallow()) {
						t.Errorf("%s source (shallow: %v): git does not bear out that %q is %s (%s)", source.Name(), source.Shallow(), c.Subject, c.Reason, c.Detail)
					}
				}
			}
		})
	}
	if testing.Short() {
		return
	}
	for _, reason := range []prune.Reason{prune.InBaseline, prune.TooOld, prune.Backported, prune.Reverted, prune.OffPath, prune.UndoneInBaseline, prune.Unknown} {
		if seen[reason] == 0 {
			t.Errorf("no history gave %s, so the property says nothing of it", reason)
		}
	}
}

// allows reports whether git bears a verdict out. A shallow clone may keep more.
func (o oracle) allows(c prune.Commit, shallow bool) bool {
	_, inHead := o.landings[c.Hash]
	if c.Queued && !inHead || inHead && !shallow && !c.MergedAt.Equal(o.mergedAt(c.Hash)) {
		return false
	}
	switch c.Reason {
	case prune.InBaseline:
		return o.inBaseline[c.Hash]
	case prune.TooOld:
		return inHead && (o.landedBeforeCutoff(c.Hash) || o.inBaseline[c.Hash])
	case prune.Reverted:
		return o.inWindow(c.Hash) && o.inWindow(c.Related) && o.change(c.Hash) != "" && o.change(c.Hash) == o.change(c.Related, "-R")
	case prune.Backported:
		_, copyInHead := o.landings[c.Related]
		return o.inWindow(c.Hash) && o.inBaseline[c.Related] && !copyInHead && o.change(c.Hash) == o.change(c.Related) && o.baselineHas(c.Hash)
	case prune.OffPath:
		return o.Git("diff", "--name-only", c.SHA()+"^", c.SHA(), "--", "dir0") == ""
	case prune.Unmerged:
		return !inHead && (shallow || !o.inBaseline[c.Hash])
	case prune.UndoneInBaseline:
		return inHead && o.inBaseline[c.Hash]
	case prune.Recent, prune.Tip:
		return shallow || o.inWindow(c.Hash)
	}
	return shallow && c.Reason == prune.Unknown
}

func (o oracle) mergedAt(hash history.Hash) time.Time {
	date, _ := time.Parse(time.RFC3339, o.Git("log", "-1", "--format=%cI", o.landings[hash].String()))
	return date
}

func (o oracle) inWindow(hash history.Hash) bool {
	_, inHead := o.landings[hash]
	return inHead && !o.inBaseline[hash] && !o.landedBeforeCutoff(hash)
}

// landedBeforeCutoff reports whether a commit's landing and all its first parents are dated before the cutoff.
func (o oracle) landedBeforeCutoff(hash history.Hash) bool {
	for date := range strings.FieldsSeq(o.Git("log", "--first-parent", "--format=%cI", o.landings[hash].String())) {
		if when, _ := time.Parse(time.RFC3339, date); !when.Before(o.cutoff) {
			return false
		}
	}
	return true
}

var changedLine = regexp.MustCompile(`(?m)^\+\+\+ (.*)\n@@ -(\d+) .*\n-.*\n\+(.*)`)

// change returns a commit's file, line number and new line. A merge has none.
func (o oracle) change(hash history.Hash, flags ...string) string {
	diff := o.Git(append([]string{"diff-tree", "-U0", "--no-prefix", hash.String()}, flags...)...)
	if m := changedLine.FindStringSubmatch(diff); m != nil {
		return strings.Join(m[1:], ":")
	}
	return ""
}

func (o oracle) baselineHas(hash history.Hash) bool {
	return strings.Contains(o.Git("grep", "-n", "value :=", o.baseline.String())+"\n", o.change(hash)+"\n")
}
