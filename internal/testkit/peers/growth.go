//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
)

// growthRows each make one thing large in an otherwise ordinary repository.
func (b *bench) growthRows() []row {
	return []row{
		{"A lock file of 50,000 lines, rewritten and reverted", "5,000 lines", target{timeRatio: 15}, b.ofLockFile},
		{"5,000 tags on a release branch", "500 tags", target{timeRatio: 15, mb: 150}, b.ofTags},
		{"1,000 metrics with 1,000 suspects each", "100 metrics", target{timeRatio: 15, mb: 200}, b.ofSuspects},
		{"100 commits that edit one 10 MB file", "`git log -p`", target{timeRatio: 1, mb: 300}, b.againstLogPatch(largeText)},
		{"The same, as `git fast-import` packs it", "`git log -p`", target{timeRatio: 1, mb: 300}, b.againstLogPatch(importedText)},
		{"The same, with a binary file", "`git log -p`", target{timeRatio: 1, mb: 300}, b.againstLogPatch(largeBinary)},
		{"600 packs, with 1,024 open files allowed", "One pack", target{timeRatio: 4, mb: 100}, b.ofPacks},
		{"The default window of git/git", "`git rev-list`", target{timeRatio: 4, mb: 100}, b.againstRevList},
		{"The same, with a commit-graph file", "Without one", target{timeRatio: 1, mb: 100}, b.withCommitGraph},
	}
}

func (b *bench) ofLockFile() (comparison, error) {
	const linesPerEntry = 5
	return bySize(50_000, 5000, func(lines int) (side, error) {
		versions := []struct {
			number int
			host   string
		}{{1, "a"}, {1, "b"}, {2, "b"}, {2, "a"}, {3, "a"}}
		repo, err := b.repository(shape{name: fmt.Sprint("lock", lines), write: func(im importer) {
			for i, version := range versions {
				text := fmt.Appendf(nil, "{\n  \"version\": %d,\n  \"packages\": {\n", version.number)
				for entry := range lines / linesPerEntry {
					text = fmt.Appendf(text, "    \"p%d\": {\n      \"name\": \"n%[1]d\",\n      \"resolved\": \"%s/%[1]d\",\n      \"dev\": true\n    },\n", entry, version.host)
				}
				im.commit(i+1, "Update the lock file", i, 0)
				im.file("lock.json", string(text))
			}
		}}, len(versions))
		return side{b.perfprune("prune", repo, "--baseline", "HEAD~4"), map[string]int{"reverted": 2, "recent": 2}}, err
	})
}

func (b *bench) ofTags() (comparison, error) {
	const mainCommits = 2 * windowSize
	return bySize(5000, 500, func(tags int) (side, error) {
		repo, err := b.repository(shape{name: "tags", write: func(im importer) {
			// The release branch comes last, so main is reset to its own tip afterwards.
			for n := 1; n <= im.total; n++ {
				parent := n - 1
				if n == mainCommits+1 {
					parent = mainCommits - windowSize
				}
				im.commit(n, fmt.Sprint("Change ", n), parent, 0)
				im.smallChange(n)
				if n > mainCommits {
					fmt.Fprintf(im, "reset refs/tags/v1.0.%d\nfrom :%d\n\n", n-mainCommits, n)
				}
			}
			fmt.Fprintf(im, "reset refs/heads/main\nfrom :%d\n\n", mainCommits)
		}}, mainCommits+tags)
		return side{b.perfprune("prune", repo), map[string]int{"recent": windowSize}}, err
	})
}

func (b *bench) ofSuspects() (comparison, error) {
	const suspects = 1000
	repo, err := b.repository(linear, smallHistory)
	if err != nil {
		return comparison{}, err
	}
	baseline := fmt.Sprint("HEAD~", suspects)
	counts := [2]int{1000, 100}
	var commands [2][]string
	for i, metrics := range counts {
		before, beforeErr := b.goResults(metrics, 100)
		after, afterErr := b.goResults(metrics, 120)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return comparison{}, err
		}
		commands[i] = b.perfprune("attribute", repo, baseline+"="+before, "HEAD="+after, "--baseline", baseline)
	}
	return comparison{ours: commands[0], theirs: commands[1], check: func(ours, theirs []byte) error {
		return errors.Join(hasSuspects(ours, counts[0], suspects), hasSuspects(theirs, counts[1], suspects))
	}}, nil
}

// goResults returns the output of `go test -bench` with five samples of each metric.
func (b *bench) goResults(metrics int, level float64) (string, error) {
	return b.cachedFile(fmt.Sprintf("go-%d-%g.txt", metrics, level), func(w io.Writer) {
		for metric := range metrics {
			for sample := range 5 {
				fmt.Fprintf(w, "BenchmarkCase%d-4 100 %.2f ns/op\n", metric, level+float64(sample)/10)
			}
		}
	})
}

func hasSuspects(printed []byte, changes, suspects int) error {
	var result struct {
		Changes []struct{ Suspects []struct{} }
	}
	if err := json.Unmarshal(printed, &result); err != nil {
		return err
	}
	if len(result.Changes) != changes {
		return fmt.Errorf("%d changes, not %d", len(result.Changes), changes)
	}
	for _, change := range result.Changes {
		if len(change.Suspects) != suspects {
			return fmt.Errorf("a change has %d suspects, not %d", len(change.Suspects), suspects)
		}
	}
	return nil
}

var (
	largeText    = shape{name: "large-text", write: func(im importer) { writeLargeFile(im, "") }, repack: true}
	importedText = shape{name: "imported-text", write: largeText.write}
	largeBinary  = shape{name: "large-binary", write: func(im importer) { writeLargeFile(im, "\x00") }}
)

// writeLargeFile changes a few lines of a 10 MB file in each commit, and keeps its size. The
// third commit from the end reverts an earlier one. A header makes the file binary.
func writeLargeFile(im importer, header string) {
	const lineCount = 200_000
	reverted := 10
	if header != "" {
		reverted = im.total - 3 // a binary file's revert is proved only if nothing came between
	}
	random := rand.New(rand.NewPCG(7, 8))
	newLine := func() string { return fmt.Sprintf("row,%016x,%020d,ordinary\n", random.Uint64(), random.IntN(1e6)) }
	lines := make([]string, lineCount)
	for i := range lines {
		lines[i] = newLine()
	}
	original, places := slices.Clone(lines), random.Perm(lineCount)
	placesOf := func(commit int) []int { return places[3*commit:][:3] }
	for n := 1; n <= im.total; n++ {
		if n == im.total-2 {
			for _, at := range placesOf(reverted) {
				lines[at] = original[at]
			}
		} else {
			for _, at := range placesOf(n) {
				lines[at] = newLine()
			}
		}
		im.commit(n, fmt.Sprint("Update the data ", n), n-1, 0)
		im.file("data.csv", header+strings.Join(lines, ""))
	}
}

func (b *bench) againstLogPatch(s shape) func() (comparison, error) {
	const commits = 100
	return func() (comparison, error) {
		repo, err := b.repository(s, commits+1)
		baseline := fmt.Sprint("HEAD~", commits)
		return comparison{
			ours: b.perfprune("prune", repo, "--baseline", baseline), theirs: []string{"git", "-C", repo, "log", "-p", baseline + "..HEAD"},
			check: func(ours, _ []byte) error {
				return hasReasons(ours, map[string]int{"reverted": 2, "recent": commits - 2})
			},
		}, err
	}
}

// ofPacks stands for a runner's clone that has been fetched into 600 times with gc.auto=0.
func (b *bench) ofPacks() (comparison, error) {
	const commits = 6000
	return bySize(600, 1, func(packs int) (side, error) {
		repo, err := b.repository(shape{name: fmt.Sprint("packs", packs), write: func(im importer) {
			for n := 1; n <= im.total; n++ {
				im.commit(n, fmt.Sprint("Change ", n), n-1, 0)
				im.smallChange(n)
				if n%(commits/packs) == 0 {
					fmt.Fprintln(im, "checkpoint")
				}
			}
		}}, commits)
		command := b.perfprune("prune", repo, "--baseline", fmt.Sprint("HEAD~", commits-1))
		return side{script(`ulimit -n 1024; exec "$@"`, command...), map[string]int{"recent": commits - 1}}, err
	})
}

func (b *bench) againstRevList() (comparison, error) {
	if b.gitClone == "" {
		return comparison{}, skipped("it needs -git")
	}
	ours := b.perfprune("prune", b.gitClone)
	baseline, err := b.baselineOf(ours)
	if err != nil {
		return comparison{}, err
	}
	window := baseline + "..HEAD"
	want, err := git(b.gitClone, "rev-list", "--first-parent", window)
	theirs := []string{"git", "-C", b.gitClone, "-c", "core.commitGraph=false", "rev-list", window}
	return comparison{ours: ours, theirs: theirs, check: func(ours, _ []byte) error { return listsCommits(ours, want) }}, err
}

func (b *bench) withCommitGraph() (comparison, error) {
	without, err := b.againstRevList()
	if err != nil {
		return comparison{}, err
	}
	head, err := git(b.gitClone, "rev-parse", "HEAD")
	if err != nil {
		return comparison{}, err
	}
	source, err := filepath.Abs(b.gitClone)
	if err != nil {
		return comparison{}, err
	}
	repo, err := b.cached(fmt.Sprintf("graph-%.10s.git", head[0]), func(dir string) error {
		if _, err := git(b.cache, "clone", "--quiet", "--bare", "--shared", source, dir); err != nil {
			return err
		}
		_, err := git(dir, "commit-graph", "write", "--reachable", "--no-progress")
		return err
	})
	return comparison{ours: b.perfprune("prune", repo), theirs: without.ours, check: without.check}, err
}
